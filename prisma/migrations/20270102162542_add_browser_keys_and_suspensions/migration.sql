-- AlterTable
ALTER TABLE "browser_sessions" ADD COLUMN     "key_digest" TEXT;

-- AlterTable
ALTER TABLE "logins" ADD COLUMN     "suspended_at" TIMESTAMPTZ(3);
