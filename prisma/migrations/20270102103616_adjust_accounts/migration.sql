-- AlterTable
ALTER TABLE "invitations" DROP COLUMN "person_id";

-- DropTable
DROP TABLE "cookie_secret";

-- CreateTable
CREATE TABLE "installation" (
    "id" BOOLEAN NOT NULL DEFAULT true,
    "cookie_secret" TEXT NOT NULL,
    "public_url" TEXT NOT NULL,

    CONSTRAINT "installation_pkey" PRIMARY KEY ("id")
);
