SELECT c.oid, c.relnamespace::regnamespace, c.relname, c.relkind, c.reltype, c.relisshared
FROM pg_class c
WHERE c.relnamespace IN ('pg_catalog'::regnamespace, 'information_schema'::regnamespace) AND c.relkind IN ('r', 'v')
ORDER BY c.oid;
