SELECT * FROM pg_catalog.pg_stat_all_indexes
