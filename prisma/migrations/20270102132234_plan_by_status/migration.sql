-- Prisma sends a status as text and casts it. The built-in cast is not worked out while a query is planned, so the
-- planner could not use the index of pending requests, and read the whole table. An immutable cast is.
CREATE FUNCTION request_status_of(text) RETURNS request_status LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
  RETURN $1::varchar::request_status;

CREATE CAST (text AS request_status) WITH FUNCTION request_status_of(text);
