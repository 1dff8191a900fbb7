-- A trusted extension: whoever may create tables in the database may also create this.
CREATE EXTENSION IF NOT EXISTS pg_trgm;

-- CreateTable
CREATE TABLE "audit_keys" (
    "serial" SERIAL NOT NULL,
    "public_key" TEXT NOT NULL,
    "handover" TEXT,
    "checkpoint" TEXT NOT NULL,

    CONSTRAINT "audit_keys_pkey" PRIMARY KEY ("serial")
);

-- CreateTable
CREATE TABLE "audit_tiles" (
    "level" INTEGER NOT NULL,
    "index" INTEGER NOT NULL,
    "hashes" BYTEA NOT NULL,

    CONSTRAINT "audit_tiles_pkey" PRIMARY KEY ("level","index")
);

-- CreateTable
CREATE TABLE "search_rows" (
    "at" TIMESTAMPTZ(3) NOT NULL,
    "sequence" BIGINT NOT NULL,
    "kind" TEXT NOT NULL,
    "request_id" UUID,
    "positions" BIGINT[],
    "tags" TEXT[],
    "text" TEXT NOT NULL,

    CONSTRAINT "search_rows_pkey" PRIMARY KEY ("at","sequence","kind")
);

-- CreateTable
CREATE TABLE "search_cursors" (
    "source" TEXT NOT NULL,
    "sequence" BIGINT NOT NULL,

    CONSTRAINT "search_cursors_pkey" PRIMARY KEY ("source")
);

-- CreateIndex
CREATE INDEX "search_rows_sequence_idx" ON "search_rows"("sequence") WHERE (kind = 'event');

-- CreateIndex
CREATE INDEX "search_rows_tags_idx" ON "search_rows" USING GIN ("tags");

-- CreateIndex
CREATE INDEX "search_rows_text_idx" ON "search_rows" USING GIN ("text" gin_trgm_ops);

-- CreateIndex
CREATE UNIQUE INDEX "search_rows_request_id_key" ON "search_rows"("request_id") WHERE (request_id IS NOT NULL);
