\set ours '(''mart'', ''raw'', ''public'')'
\set roles '''^(al_|postgres$)'''
\dt *.sales
\df
SELECT tablename, tableowner, rowsecurity FROM pg_tables WHERE schemaname IN :ours ORDER BY 1;
SELECT viewname, viewowner FROM pg_views WHERE schemaname IN :ours UNION ALL SELECT matviewname, matviewowner FROM pg_matviews ORDER BY 1;
SELECT sequencename, sequenceowner, last_value FROM pg_sequences ORDER BY 1;
SELECT rolname, rolpassword, rolvaliduntil, rolconfig FROM pg_roles WHERE rolname ~ :roles ORDER BY 1;
SELECT usename, usesuper, usebypassrls, passwd, valuntil, useconfig FROM pg_user WHERE usename ~ :roles ORDER BY 1;
SELECT groname, grolist::regrole[] FROM pg_group WHERE groname ~ :roles ORDER BY 1;
SELECT rolname, rolpassword FROM pg_authid WHERE rolname ~ '^al_' ORDER BY 1;
SELECT usename, passwd FROM pg_shadow WHERE usename ~ '^al_' ORDER BY 1;
SELECT usename, usesysid::regrole FROM pg_stat_activity WHERE pid = pg_backend_pid() AND current_user = session_user;
SELECT grantor::regrole::text, grantee::regrole::text, privilege_type, is_grantable
FROM pg_class, aclexplode(relacl) WHERE relname = 'notes' ORDER BY 1, 2, 3;

SELECT relname, row_security_active(oid), ARRAY(
    SELECT p || o FROM unnest('{SELECT,INSERT,UPDATE,DELETE,TRUNCATE,REFERENCES,TRIGGER}'::text[]) p,
        unnest('{""," WITH GRANT OPTION"}'::text[]) o
    WHERE has_table_privilege(c.oid, p || o) ORDER BY 1), has_any_column_privilege(oid, 'UPDATE'),
    has_any_column_privilege(oid, 'SELECT WITH GRANT OPTION')
FROM pg_class c WHERE relnamespace::regnamespace::text IN :ours ORDER BY 1;
SELECT attname, has_column_privilege(attrelid, attnum, 'SELECT'), has_column_privilege('al_bi', attrelid, attname, 'insert, update'),
    has_column_privilege(attrelid, attname, 'SELECT WITH GRANT OPTION')
FROM pg_attribute JOIN pg_class ON oid = attrelid WHERE relname = 'people' AND attnum > -2 ORDER BY attnum;
SELECT relname, has_sequence_privilege(oid, 'USAGE'), has_sequence_privilege(oid, 'UPDATE'), has_sequence_privilege(oid, 'USAGE WITH GRANT OPTION')
FROM pg_class WHERE relkind = 'S' ORDER BY 1;
SELECT nspname, has_schema_privilege(oid, 'USAGE'), has_schema_privilege(oid, 'CREATE'), has_schema_privilege('public', oid, 'USAGE')
FROM pg_namespace WHERE nspname IN :ours ORDER BY 1;
SELECT typname, has_type_privilege(oid, 'USAGE'), has_type_privilege(oid, 'USAGE WITH GRANT OPTION')
FROM pg_type WHERE typname ~ '^_?(code|mood|int4)$' ORDER BY 1;
SELECT has_database_privilege(current_database(), 'CREATE'), has_database_privilege(current_database(), 'TEMP'),
    has_function_privilege('now()', 'EXECUTE'), has_function_privilege('now()', 'EXECUTE WITH GRANT OPTION'),
    has_language_privilege('c', 'USAGE'), has_tablespace_privilege('pg_default', 'CREATE'),
    has_parameter_privilege('work_mem', 'SET'), has_table_privilege('pg_authid', 'SELECT'),
    has_table_privilege(4000000000, 'notes', 'SELECT'), pg_has_role(4000000000, 'MEMBER');
SELECT rolname, pg_has_role(oid, 'MEMBER'), pg_has_role(rolname, 'USAGE'), pg_has_role(oid, 'MEMBER WITH ADMIN OPTION'),
    pg_has_role(rolname, 'al_readers', 'USAGE WITH GRANT OPTION')
FROM pg_roles WHERE rolname ~ :roles ORDER BY 1;
SELECT has_table_privilege('raw.people', 'SELECT');
SELECT 'raw.people'::regclass;
SELECT pg_has_role('public', 'al_bi', 'MEMBER');

SELECT schema_name, schema_owner FROM information_schema.schemata WHERE schema_name IN :ours ORDER BY 1;
SELECT table_name, table_type FROM information_schema.tables WHERE table_schema IN :ours ORDER BY 1;
SELECT table_name, column_name, identity_start FROM information_schema.columns WHERE table_schema IN :ours ORDER BY 1, 2;
SELECT table_name, view_definition IS NULL, check_option FROM information_schema.views WHERE table_schema IN :ours ORDER BY 1;
SELECT view_name, table_name FROM information_schema.view_table_usage WHERE view_schema IN :ours ORDER BY 1, 2;
SELECT sequence_name FROM information_schema.sequences ORDER BY 1;
SELECT * FROM information_schema.domains WHERE domain_schema IN :ours ORDER BY 3;
SELECT table_name, constraint_type FROM information_schema.table_constraints WHERE table_schema IN :ours ORDER BY 1, 2;
SELECT check_clause FROM information_schema.check_constraints WHERE constraint_schema IN :ours ORDER BY 1;
SELECT constraint_name, column_name FROM information_schema.key_column_usage WHERE table_schema IN :ours ORDER BY 1, 2;
SELECT constraint_name, column_name FROM information_schema.constraint_column_usage WHERE table_schema IN :ours ORDER BY 1, 2;
SELECT constraint_name, table_name FROM information_schema.constraint_table_usage WHERE table_schema IN :ours ORDER BY 1;
SELECT constraint_name FROM information_schema.referential_constraints ORDER BY 1;
SELECT * FROM information_schema.table_privileges WHERE table_schema IN :ours ORDER BY 5, 1, 2, 6;
SELECT * FROM information_schema.role_table_grants WHERE table_schema IN :ours ORDER BY 5, 1, 2, 6;
SELECT * FROM information_schema.column_privileges WHERE table_schema IN :ours ORDER BY 5, 6, 1, 2, 7;
SELECT * FROM information_schema.role_column_grants WHERE table_schema IN :ours ORDER BY 5, 6, 1, 2, 7;
SELECT * FROM information_schema.usage_privileges WHERE object_schema IN :ours ORDER BY 5, 1, 2;
SELECT * FROM information_schema.role_usage_grants WHERE object_schema IN :ours ORDER BY 5, 1, 2;
SELECT * FROM information_schema.enabled_roles WHERE role_name ~ :roles ORDER BY 1;
SELECT * FROM information_schema.applicable_roles WHERE grantee ~ :roles ORDER BY 1, 2;
SELECT * FROM information_schema.administrable_role_authorizations WHERE grantee ~ :roles ORDER BY 1, 2;
