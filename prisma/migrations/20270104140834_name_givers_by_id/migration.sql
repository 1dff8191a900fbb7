-- AlterTable
ALTER TABLE "grants" ADD COLUMN     "giver_id" UUID;

UPDATE "grants" SET "giver_id" = named.id
FROM (SELECT name, (array_agg(id))[1] AS id FROM "people" GROUP BY name HAVING count(*) = 1) AS named
WHERE named.name = "granted_by";
