-- CreateEnum
CREATE TYPE "role" AS ENUM ('admin', 'reviewer', 'auditor');

-- CreateEnum
CREATE TYPE "invitation_kind" AS ENUM ('setup', 'join', 'recovery');

-- CreateEnum
CREATE TYPE "pairing_status" AS ENUM ('pending', 'approved', 'refused');

-- CreateEnum
CREATE TYPE "policy_layer" AS ENUM ('organisation', 'team', 'repository');

-- CreateEnum
CREATE TYPE "request_status" AS ENUM ('pending', 'allowed', 'denied', 'aborted', 'expired', 'withdrawn');

-- CreateTable
CREATE TABLE "teams" (
    "id" UUID NOT NULL,
    "name" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "retired_at" TIMESTAMPTZ(3),

    CONSTRAINT "teams_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "people" (
    "id" UUID NOT NULL,
    "name" TEXT NOT NULL,
    "email" TEXT,
    "email_verified" BOOLEAN NOT NULL DEFAULT false,
    "image" TEXT,
    "role" "role" NOT NULL,
    "groups" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,
    "retired_at" TIMESTAMPTZ(3),

    CONSTRAINT "people_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "memberships" (
    "person_id" UUID NOT NULL,
    "team_id" UUID NOT NULL,

    CONSTRAINT "memberships_pkey" PRIMARY KEY ("person_id","team_id")
);

-- CreateTable
CREATE TABLE "machines" (
    "id" UUID NOT NULL,
    "name" TEXT NOT NULL,
    "team_id" UUID NOT NULL,
    "owner_id" UUID,
    "rules_tag" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "retired_at" TIMESTAMPTZ(3),

    CONSTRAINT "machines_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "tokens" (
    "id" UUID NOT NULL,
    "digest" TEXT NOT NULL,
    "label" TEXT NOT NULL,
    "machine_id" UUID,
    "person_id" UUID,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "expires_at" TIMESTAMPTZ(3),
    "ended_at" TIMESTAMPTZ(3),
    "last_used_at" TIMESTAMPTZ(3),
    "bundle" TEXT,

    CONSTRAINT "tokens_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "invitations" (
    "id" UUID NOT NULL,
    "digest" TEXT NOT NULL,
    "kind" "invitation_kind" NOT NULL,
    "email" TEXT,
    "role" "role" NOT NULL,
    "team_ids" UUID[] DEFAULT ARRAY[]::UUID[],
    "groups" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "person_id" UUID,
    "inviter_id" UUID,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "invitations_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "pairings" (
    "code" TEXT NOT NULL,
    "token_digest" TEXT NOT NULL,
    "machine_name" TEXT NOT NULL,
    "address" TEXT NOT NULL,
    "status" "pairing_status" NOT NULL DEFAULT 'pending',
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "pairings_pkey" PRIMARY KEY ("code")
);

-- CreateTable
CREATE TABLE "attempts" (
    "key" TEXT NOT NULL,
    "count" INTEGER NOT NULL,
    "resets_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "attempts_pkey" PRIMARY KEY ("key")
);

-- CreateTable
CREATE TABLE "cookie_secret" (
    "id" BOOLEAN NOT NULL DEFAULT true,
    "value" TEXT NOT NULL,

    CONSTRAINT "cookie_secret_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "browser_sessions" (
    "id" UUID NOT NULL,
    "token" TEXT NOT NULL,
    "person_id" UUID NOT NULL,
    "ip_address" TEXT,
    "user_agent" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "browser_sessions_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "logins" (
    "id" UUID NOT NULL,
    "person_id" UUID NOT NULL,
    "provider_id" TEXT NOT NULL,
    "account_id" TEXT NOT NULL,
    "password" TEXT,
    "access_token" TEXT,
    "refresh_token" TEXT,
    "id_token" TEXT,
    "access_token_expires_at" TIMESTAMPTZ(3),
    "refresh_token_expires_at" TIMESTAMPTZ(3),
    "scope" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "logins_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "passkeys" (
    "id" UUID NOT NULL,
    "person_id" UUID NOT NULL,
    "name" TEXT,
    "credential_id" TEXT NOT NULL,
    "public_key" TEXT NOT NULL,
    "counter" INTEGER NOT NULL,
    "device_type" TEXT NOT NULL,
    "backed_up" BOOLEAN NOT NULL,
    "transports" TEXT,
    "aaguid" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "passkeys_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "verifications" (
    "id" TEXT NOT NULL,
    "identifier" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "verifications_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "audit_log" (
    "position" BIGINT NOT NULL,
    "quiet" BOOLEAN NOT NULL DEFAULT false,
    "body" TEXT NOT NULL,

    CONSTRAINT "audit_log_pkey" PRIMARY KEY ("position")
);

-- CreateTable
CREATE TABLE "audit_head" (
    "id" BOOLEAN NOT NULL DEFAULT true,
    "position" BIGINT NOT NULL,
    "epoch" INTEGER NOT NULL,

    CONSTRAINT "audit_head_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "audit_outbox" (
    "id" BIGSERIAL NOT NULL,
    "body" TEXT NOT NULL,
    "raises_epoch" BOOLEAN NOT NULL,

    CONSTRAINT "audit_outbox_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "policy_versions" (
    "layer" "policy_layer" NOT NULL,
    "team_id" TEXT NOT NULL,
    "repository" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "text" TEXT NOT NULL,
    "author" TEXT NOT NULL,
    "note" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "policy_versions_pkey" PRIMARY KEY ("layer","team_id","repository","version")
);

-- CreateTable
CREATE TABLE "hook_secrets" (
    "url" TEXT NOT NULL,
    "secret" TEXT NOT NULL,

    CONSTRAINT "hook_secrets_pkey" PRIMARY KEY ("url")
);

-- CreateTable
CREATE TABLE "requests" (
    "id" UUID NOT NULL,
    "revision" INTEGER NOT NULL,
    "machine_id" UUID NOT NULL,
    "team_id" UUID NOT NULL,
    "session_id" TEXT NOT NULL,
    "call_id" TEXT,
    "at_gate" BOOLEAN NOT NULL,
    "content" TEXT NOT NULL,
    "salt" TEXT,
    "status" "request_status" NOT NULL,
    "progress" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "deadline" TIMESTAMPTZ(3) NOT NULL,
    "stage_deadline" TIMESTAMPTZ(3),
    "ended_at" TIMESTAMPTZ(3),
    "delivered_at" TIMESTAMPTZ(3),
    "ran_at" TIMESTAMPTZ(3),

    CONSTRAINT "requests_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "grants" (
    "id" UUID NOT NULL,
    "kind" TEXT NOT NULL,
    "machine_id" UUID NOT NULL,
    "team_id" UUID NOT NULL,
    "session_id" TEXT NOT NULL,
    "keys" TEXT[],
    "rules_tag" TEXT NOT NULL,
    "request_id" UUID,
    "granted_by" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,
    "revoked_at" TIMESTAMPTZ(3),
    "used_by" UUID,

    CONSTRAINT "grants_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "agent_sessions" (
    "machine_id" UUID NOT NULL,
    "id" TEXT NOT NULL,
    "team_id" UUID NOT NULL,
    "agent" TEXT NOT NULL,
    "root" TEXT NOT NULL,
    "repository" TEXT,
    "settings" TEXT,
    "working" BOOLEAN NOT NULL DEFAULT true,
    "started_at" TIMESTAMPTZ(3) NOT NULL,
    "last_seen_at" TIMESTAMPTZ(3) NOT NULL,
    "ended_at" TIMESTAMPTZ(3),

    CONSTRAINT "agent_sessions_pkey" PRIMARY KEY ("machine_id","id")
);

-- CreateTable
CREATE TABLE "session_events" (
    "id" BIGSERIAL NOT NULL,
    "machine_id" UUID NOT NULL,
    "team_id" UUID NOT NULL,
    "session_id" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "type" TEXT NOT NULL,
    "body" TEXT NOT NULL,

    CONSTRAINT "session_events_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE UNIQUE INDEX "people_email_key" ON "people"("email");

-- CreateIndex
CREATE INDEX "machines_name_idx" ON "machines"("name");

-- CreateIndex
CREATE UNIQUE INDEX "tokens_digest_key" ON "tokens"("digest");

-- CreateIndex
CREATE INDEX "tokens_machine_id_idx" ON "tokens"("machine_id");

-- CreateIndex
CREATE INDEX "tokens_person_id_idx" ON "tokens"("person_id");

-- CreateIndex
CREATE INDEX "tokens_ended_at_expires_at_idx" ON "tokens"("ended_at", "expires_at");

-- CreateIndex
CREATE UNIQUE INDEX "invitations_digest_key" ON "invitations"("digest");

-- CreateIndex
CREATE UNIQUE INDEX "pairings_token_digest_key" ON "pairings"("token_digest");

-- CreateIndex
CREATE UNIQUE INDEX "browser_sessions_token_key" ON "browser_sessions"("token");

-- CreateIndex
CREATE INDEX "browser_sessions_person_id_idx" ON "browser_sessions"("person_id");

-- CreateIndex
CREATE INDEX "browser_sessions_expires_at_idx" ON "browser_sessions"("expires_at");

-- CreateIndex
CREATE INDEX "logins_person_id_idx" ON "logins"("person_id");

-- CreateIndex
CREATE UNIQUE INDEX "logins_provider_id_account_id_key" ON "logins"("provider_id", "account_id");

-- CreateIndex
CREATE UNIQUE INDEX "passkeys_credential_id_key" ON "passkeys"("credential_id");

-- CreateIndex
CREATE INDEX "passkeys_person_id_idx" ON "passkeys"("person_id");

-- CreateIndex
CREATE INDEX "verifications_identifier_idx" ON "verifications"("identifier");

-- CreateIndex
CREATE INDEX "requests_created_at_id_idx" ON "requests"("created_at", "id");

-- CreateIndex
CREATE INDEX "requests_machine_id_session_id_call_id_idx" ON "requests"("machine_id", "session_id", "call_id");

-- CreateIndex
CREATE INDEX "requests_pending_idx" ON "requests"("deadline") WHERE (status = 'pending');

-- CreateIndex
CREATE INDEX "requests_stage_deadline_idx" ON "requests"("stage_deadline") WHERE (stage_deadline IS NOT NULL);

-- CreateIndex
CREATE INDEX "grants_machine_id_session_id_idx" ON "grants"("machine_id", "session_id");

-- CreateIndex
CREATE INDEX "grants_expires_at_idx" ON "grants"("expires_at");

-- CreateIndex
CREATE INDEX "agent_sessions_last_seen_at_idx" ON "agent_sessions"("last_seen_at");

-- CreateIndex
CREATE INDEX "session_events_machine_id_session_id_id_idx" ON "session_events"("machine_id", "session_id", "id");

-- CreateIndex
CREATE INDEX "session_events_at_idx" ON "session_events" USING BRIN ("at");

-- AddForeignKey
ALTER TABLE "memberships" ADD CONSTRAINT "memberships_person_id_fkey" FOREIGN KEY ("person_id") REFERENCES "people"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "memberships" ADD CONSTRAINT "memberships_team_id_fkey" FOREIGN KEY ("team_id") REFERENCES "teams"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "machines" ADD CONSTRAINT "machines_team_id_fkey" FOREIGN KEY ("team_id") REFERENCES "teams"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "machines" ADD CONSTRAINT "machines_owner_id_fkey" FOREIGN KEY ("owner_id") REFERENCES "people"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "tokens" ADD CONSTRAINT "tokens_machine_id_fkey" FOREIGN KEY ("machine_id") REFERENCES "machines"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "tokens" ADD CONSTRAINT "tokens_person_id_fkey" FOREIGN KEY ("person_id") REFERENCES "people"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "browser_sessions" ADD CONSTRAINT "browser_sessions_person_id_fkey" FOREIGN KEY ("person_id") REFERENCES "people"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "logins" ADD CONSTRAINT "logins_person_id_fkey" FOREIGN KEY ("person_id") REFERENCES "people"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "passkeys" ADD CONSTRAINT "passkeys_person_id_fkey" FOREIGN KEY ("person_id") REFERENCES "people"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- The audit log's rules, which the Prisma schema cannot express.

INSERT INTO "audit_head" ("position", "epoch") VALUES (0, 0);
ALTER TABLE "audit_head" ADD CONSTRAINT "audit_head_one_row" CHECK ("id");

CREATE FUNCTION require_epoch(actual integer, expected integer) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  IF actual <> expected THEN
    RAISE EXCEPTION 'judged under epoch %, but it is now %', expected, actual USING ERRCODE = 'CS001';
  END IF;
  RETURN true;
END $$;

-- The only way into the log. The counter's lock is held until commit, so call this last.
CREATE FUNCTION audit_append(bodies text[], quiets boolean[], expected_epoch integer, raises_epoch boolean DEFAULT false)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  last_position bigint;
  current_epoch integer;
BEGIN
  IF bodies IS NULL THEN RETURN; END IF;
  UPDATE audit_head SET position = position + cardinality(bodies), epoch = epoch + raises_epoch::integer
    RETURNING position - cardinality(bodies), epoch INTO STRICT last_position, current_epoch;
  IF current_epoch <> expected_epoch THEN PERFORM require_epoch(current_epoch, expected_epoch); END IF;
  INSERT INTO audit_log (position, body, quiet)
    SELECT last_position + n, body, quiet FROM unnest(bodies, quiets) WITH ORDINALITY AS entry(body, quiet, n);
  IF false = ANY (quiets) THEN PERFORM pg_notify('audit_log', ''); END IF;
END $$;

CREATE FUNCTION audit_flush_outbox() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM audit_outbox WHERE id = NEW.id;
  PERFORM audit_append(ARRAY[NEW.body], ARRAY[false], NULL, NEW.raises_epoch);
  RETURN NULL;
END $$;

CREATE CONSTRAINT TRIGGER "audit_outbox_flush" AFTER INSERT ON "audit_outbox"
  DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION audit_flush_outbox();

CREATE FUNCTION audit_refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RAISE EXCEPTION 'the audit log is append-only';
END $$;

CREATE TRIGGER "audit_log_append_only" BEFORE UPDATE OR DELETE OR TRUNCATE ON "audit_log"
  FOR EACH STATEMENT EXECUTE FUNCTION audit_refuse_change();
