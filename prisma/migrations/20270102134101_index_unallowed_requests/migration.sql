-- Lists by a rare status, and a replay of old denials, would otherwise read the whole table.
CREATE INDEX "requests_not_allowed_idx" ON "requests"("created_at", "id", "status") WHERE (status <> 'allowed');
