-- CreateIndex
CREATE INDEX "requests_secret_answer_idx" ON "requests"("id") WHERE (progress ~~ '%"secretInput":{%'::text);
