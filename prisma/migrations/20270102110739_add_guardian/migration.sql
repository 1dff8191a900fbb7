-- CreateTable
CREATE TABLE "guardian_reviews" (
    "request_id" UUID NOT NULL,
    "machine_id" UUID NOT NULL,
    "team_id" UUID NOT NULL,
    "session_id" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "shadow" BOOLEAN NOT NULL,
    "verdict" TEXT NOT NULL,
    "withheld" TEXT,
    "overridden_by" TEXT,

    CONSTRAINT "guardian_reviews_pkey" PRIMARY KEY ("request_id")
);

-- CreateTable
CREATE TABLE "guardian_usage" (
    "day" DATE NOT NULL,
    "calls" INTEGER NOT NULL,
    "tokens" INTEGER NOT NULL,

    CONSTRAINT "guardian_usage_pkey" PRIMARY KEY ("day")
);

-- CreateTable
CREATE TABLE "strict_reviews" (
    "machine_id" UUID NOT NULL,
    "session_id" TEXT NOT NULL,
    "until_turn_ends" BOOLEAN NOT NULL,
    "started_by" TEXT NOT NULL,

    CONSTRAINT "strict_reviews_pkey" PRIMARY KEY ("machine_id","session_id")
);

-- CreateIndex
CREATE INDEX "guardian_reviews_machine_id_session_id_at_idx" ON "guardian_reviews"("machine_id", "session_id", "at");

-- CreateIndex
CREATE INDEX "guardian_reviews_at_idx" ON "guardian_reviews"("at");

-- CreateIndex
CREATE INDEX "guardian_reviews_withheld_idx" ON "guardian_reviews"("request_id") WHERE (withheld IS NOT NULL);
