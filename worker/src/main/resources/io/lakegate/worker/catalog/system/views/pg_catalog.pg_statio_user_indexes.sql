SELECT * FROM pg_catalog.pg_statio_all_indexes
