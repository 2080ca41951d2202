SELECT typname, typcategory, typispreferred
FROM pg_type
WHERE typnamespace = 'pg_catalog'::regnamespace AND typtype <> 'c' AND typname !~ '^_'
ORDER BY typname COLLATE "C";
