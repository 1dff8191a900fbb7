-- Left to choose, Postgres plans the counter's update anew for every commit.
ALTER FUNCTION audit_append SET plan_cache_mode = force_generic_plan;
