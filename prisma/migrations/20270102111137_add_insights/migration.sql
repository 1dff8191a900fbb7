-- AlterTable
ALTER TABLE "search_rows" ADD COLUMN     "prompt" TEXT,
ADD COLUMN     "wait_ms" BIGINT;

-- CreateTable
CREATE TABLE "insight_tallies" (
    "unit" TEXT NOT NULL,
    "measure" TEXT NOT NULL,
    "start" TIMESTAMPTZ(3) NOT NULL,
    "team_id" UUID NOT NULL,
    "value" TEXT NOT NULL,
    "count" INTEGER NOT NULL,

    CONSTRAINT "insight_tallies_pkey" PRIMARY KEY ("unit","measure","start","team_id","value")
);

-- CreateIndex
CREATE INDEX "search_rows_prompt_at_idx" ON "search_rows"("prompt", "at") WHERE (prompt IS NOT NULL);

-- The index fills again by itself, this time with the new columns and the tallies.
TRUNCATE "search_rows", "search_cursors";
