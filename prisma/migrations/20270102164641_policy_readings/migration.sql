-- CreateTable
CREATE TABLE "policy_readings" (
    "digest" TEXT NOT NULL,
    "reading" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "policy_readings_pkey" PRIMARY KEY ("digest")
);
