-- CreateTable
CREATE TABLE "pauses" (
    "id" UUID NOT NULL,
    "machine_id" UUID,
    "session_id" TEXT,
    "refuses" BOOLEAN NOT NULL,
    "paused_by" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "pauses_pkey" PRIMARY KEY ("id")
);
