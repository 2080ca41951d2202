CREATE TABLE sys_items (id int NOT NULL, label varchar(7), kind text, modifier int, size bigint)
INSERT INTO sys_items VALUES (23, 'int4', 'integer', -1, 10239), (1043, 'varchar', 'character varying(3)', 14, 10240), (1700, 'numeric', 'decimal(4,1)[]', 655366, -20971520), (1186, NULL, NULL, NULL, NULL)
CREATE TABLE "Sys Odd" (a int, "user" text)
CREATE VIEW sys_view AS SELECT id FROM sys_items
COMMENT ON TABLE sys_items IS 'it''s a table'
COMMENT ON COLUMN sys_items.kind IS 'as written'
SELECT pg_typeof(1), pg_typeof(1.5), pg_typeof('a'), pg_typeof(NULL), pg_typeof('a'::varchar(2)), pg_typeof(ARRAY[1]), pg_typeof(B'10'), pg_typeof(pg_typeof(1)), pg_typeof(1)::text
SELECT pg_typeof(count(*)), pg_typeof(sum(size)), pg_typeof(max(label)) FROM sys_items
SELECT pg_typeof(label), pg_typeof(id) = 'integer'::regtype, pg_typeof(size)::oid FROM sys_items ORDER BY id
SELECT version() ~ '^PostgreSQL 15\.', current_user = session_user, user = current_role, current_catalog = current_database(), pg_backend_pid() > 0, pg_is_in_recovery(), pg_postmaster_start_time() <= now()
SELECT current_schema = (current_schemas(false))[1], 'pg_catalog' = ANY (current_schemas(true)), 'pg_catalog' = ANY (current_schemas(false)), pg_typeof(current_schemas(true))
SELECT set_config('sys.colour', 'red', false), current_setting('sys.colour'), current_setting('sys.none', true), current_setting('DATESTYLE'), current_setting('max_identifier_length')::int
SELECT current_setting('sys.none') -- fails: 42704
SELECT set_config('no_such_parameter', '1', false) -- fails: 42704
SELECT set_config('statement_timeout', 'soon', false) -- fails: 22023
SELECT set_config('lock_timeout', '120000', true)
SHOW lock_timeout
BEGIN
SELECT set_config('sys.colour', 'blue', false), set_config('sys.shape', 'round', true)
SELECT current_setting('sys.colour'), current_setting('sys.shape'), txid_current() = txid_current()
ROLLBACK
SELECT current_setting('sys.colour'), current_setting('sys.shape')
SELECT set_config('sys.colour', NULL, false)
SELECT set_config('transaction_isolation', 'serializable', true) -- fails: 25001
SELECT pg_sleep(0.001), pg_sleep(NULL), pg_sleep_for('1 ms'), pg_sleep_until('2001-01-01')
SELECT 'sys_items'::regclass, 'SYS_ITEMS'::regclass::text, '"Sys Odd"'::regclass, ' pg_catalog . pg_class '::regclass::oid, 1259::regclass, '1247'::regclass, 0::regclass, '-'::regclass::oid, 4000000000::regclass, NULL::regclass, 'information_schema.tables'::regclass
SELECT 'sys_absent'::regclass -- fails: 42P01
SELECT 'sys_nowhere.t'::regclass -- fails: 3F000
SELECT 'Sys Odd'::regclass -- fails: 42602
SELECT ''::regclass -- fails: 42602
SELECT 'a.b.c.d'::regclass -- fails: 42601
SELECT 'elsewhere.b.c'::regclass -- fails: 0A000
SELECT label::regclass FROM sys_items -- fails: 42P01
SELECT to_regclass('sys_view'), to_regclass('sys_absent'), to_regclass('sys_nowhere.t'), to_regclass(NULL), to_regtype('int8'), to_regtype('hstore'), to_regnamespace('pg_catalog'), to_regnamespace('sys_nowhere'), to_regrole('sys_nobody'), to_regproc('now'), to_regproc('lower'), to_regprocedure('lower(text)')
SELECT '{sys_items,pg_class}'::regclass[], ARRAY['int4', 'bool']::regtype[], ARRAY[23, NULL]::regtype[]::oid[], 'pg_class'::regclass::int, 'pg_class'::regclass::name, 'pg_class'::varchar::regclass = 1259
SELECT id::regtype, label::regtype, kind::regtype, kind::regtype::oid, to_regtype(label)::text, format_type(id, modifier), format_type(id, NULL) FROM sys_items ORDER BY 1
SELECT 'timestamp(3) with time zone'::regtype, '"char"'::regtype, 'char'::regtype, 'pg_catalog.int2[]'::regtype, '_text'::regtype, 'inet'::regtype, 'point[]'::regtype, 'float(10)'::regtype, 'bit'::regtype, '"any"'::regtype, 'information_schema.yes_or_no'::regtype, 'sys_items'::regtype, '"Sys Odd"[]'::regtype
SELECT 'pg_class'::regtype::oid, 'pg_type[]'::regtype, 'information_schema._pg_foreign_tables'::regtype, getdatabaseencoding(), pg_client_encoding(), to_json('1 2'::int2vector)
SELECT 'sys_absent'::regtype -- fails: 42704
SELECT 'int int'::regtype -- fails: 42601
SELECT 'now'::regproc, 'pg_catalog.array_in'::regproc::oid, 870::regproc, 'lower(text)'::regprocedure, 'substr(text, int, integer)'::regprocedure, 'now()'::regprocedure::regproc, '+(int4,int4)'::regoperator, '-(NONE,int8)'::regoperator, '||/'::regoper, 0::regoper, 96::regoper
SELECT 'lower'::regproc -- fails: 42725
SELECT 'sys_absent'::regproc -- fails: 42883
SELECT 'lower(int)'::regprocedure -- fails: 42883
SELECT 'pg_catalog'::regnamespace::oid, 11::regnamespace, quote_ident(current_user)::regrole::text = quote_ident(current_user), pg_get_userbyid(4000000000)
SELECT 'sys_nowhere'::regnamespace -- fails: 3F000
SELECT 'sys_nobody'::regrole -- fails: 42704
SELECT (-1)::oid, 4294967295::oid::int, '12'::oid::bigint, 5::oid = 5, 5::oid < '6', 7::oid IN (1, 7), 7::oid::text, '7'::xid::text, '7'::xid = 7, age('2'::xid), '(1,2)'::tid, '0/a1'::pg_lsn
SELECT size::oid FROM sys_items -- fails: 22003
SELECT format_type(1042, NULL), format_type(1042, -1), format_type(1014, 9), format_type(1560, 3), format_type(1560, -1), format_type(1562, 3), format_type(1184, 2), format_type(1083, 0), format_type(1186, 470286339), format_type(1186, 2147418114), format_type(1186, 327679), format_type(18, -1), format_type(0, 1), format_type(4000000000, NULL), format_type(NULL, 1)
SELECT '1 2 3'::int2vector, ''::oidvector, '4 5'::oidvector::text, ('7 8'::int2vector)[0], ('7 8'::int2vector)[2], ('7 8'::int2vector::int[])[1], 8 = ANY ('7 8'::int2vector), '7 8'::oidvector = '7 8', ('7 8 9'::int2vector)[0:1], oidvectortypes('23 25')
SELECT array_lower(v, 1), array_upper(v, 1), array_length(v, 1), array_position(v, 8::int2), array_dims(v), array_to_string(v, ','), cardinality(v), array_upper(v::int2[], 1), pg_typeof(v) FROM (SELECT '7 8'::int2vector AS v) s
SELECT unnest(v), generate_subscripts(v, 1) FROM (SELECT '7 8'::int2vector AS v) s
SELECT (k).x, (k).n FROM (SELECT information_schema._pg_expandarray('7 8'::int2vector) AS k) s ORDER BY 2
SELECT * FROM information_schema._pg_expandarray(ARRAY['a', NULL])
SELECT information_schema._pg_char_max_length(id, modifier), information_schema._pg_numeric_precision(id, modifier), information_schema._pg_numeric_precision_radix(id, modifier), information_schema._pg_numeric_scale(id, modifier), information_schema._pg_datetime_precision(id, coalesce(modifier, -1)), information_schema._pg_interval_type(id, 470286339) FROM sys_items ORDER BY id
SELECT information_schema._pg_truetypid(a.*, t.*), information_schema._pg_truetypmod(a, t) FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid WHERE attrelid = 'sys_items'::regclass AND attnum > 0 ORDER BY attnum
SELECT oid, typname, typlen, typtype, typcategory, typelem, typarray, typinput, typreceive::text, typmodin, typsubscript, typcollation, typdefault, typacl FROM pg_type WHERE typname IN ('varchar', '_int4', 'unknown', 'int4range') ORDER BY oid
SELECT oid::regprocedure, prokind, proargtypes, proargtypes[0], proallargtypes, proargmodes, proargnames, prorettype::regtype, pg_get_function_arguments(oid), pg_get_function_identity_arguments(oid), pg_get_function_result(oid), pg_function_is_visible(oid) FROM pg_proc WHERE proname IN ('make_interval', 'json_each', 'now', 'concat', 'mode') ORDER BY oid
SELECT (SELECT count(*) FROM pg_cast), (SELECT count(*) FROM pg_operator), (SELECT count(*) FROM pg_opclass), (SELECT count(*) FROM pg_range), (SELECT string_agg(amname, ',' ORDER BY oid) FROM pg_am), (SELECT lanname FROM pg_language WHERE oid = 14), (SELECT collname FROM pg_collation WHERE oid = 950)
SELECT aggfnoid, aggkind, aggtransfn, agginitval FROM pg_aggregate WHERE aggfnoid = 'avg(int4)'::regprocedure
SELECT * FROM pg_timezone_names WHERE name IN ('Asia/Kolkata', 'UTC', 'Asia/Tokyo') ORDER BY name
SELECT name, utc_offset FROM pg_timezone_names() WHERE name = 'Asia/Kathmandu'
SELECT * FROM pg_get_keywords() WHERE word IN ('abort', 'between', 'left', 'from') ORDER BY word
SELECT obj_description('sys_items'::regclass), obj_description('sys_items'::regclass, 'pg_class'), obj_description('sys_items'::regclass, 'pg_type'), obj_description('sys_view'::regclass, 'pg_class'), col_description('sys_items'::regclass, 3), col_description('sys_items'::regclass, 9), shobj_description(4000000000, 'pg_database')
SELECT pg_get_viewdef('sys_view') ~* '^ select.*id.*from.*sys_items;$', pg_get_viewdef('sys_items'::regclass, true), pg_get_indexdef(1), pg_get_constraintdef(1, true), pg_get_triggerdef(1), pg_get_partkeydef('sys_items'::regclass), pg_get_ruledef(1), pg_get_serial_sequence('sys_items', 'id'), pg_get_expr(NULL, 0), pg_get_functiondef(1)
SELECT pg_get_serial_sequence('sys_items', 'absent') -- fails: 42703
SELECT pg_table_is_visible('sys_items'::regclass), pg_table_is_visible('information_schema.tables'::regclass), pg_table_is_visible(1), pg_type_is_visible(23), pg_type_is_visible('sys_items'::regtype), pg_type_is_visible(1), pg_collation_is_visible(950), pg_operator_is_visible(96), pg_is_other_temp_schema(11), row_security_active('sys_items')
SELECT has_table_privilege('sys_items', 'select'), has_table_privilege(current_user, 'sys_items'::regclass, 'INSERT, delete'), has_table_privilege('public', 'sys_items', 'SELECT'), has_table_privilege(1::oid, 'SELECT') IS NOT FALSE, has_any_column_privilege('"Sys Odd"', 'UPDATE'), has_column_privilege('sys_items', 'id', 'SELECT'), has_column_privilege('sys_items', 9::int2, 'SELECT')
SELECT has_schema_privilege(current_schema, 'USAGE, CREATE'), has_database_privilege(current_database(), 'CONNECT'), has_function_privilege('now()', 'EXECUTE'), has_type_privilege('int4', 'USAGE'), has_language_privilege('sql', 'USAGE'), pg_has_role(current_user, 'MEMBER'), pg_has_role(current_user, current_user, 'USAGE')
SELECT has_table_privilege('sys_absent', 'SELECT') -- fails: 42P01
SELECT has_table_privilege('sys_items', 'FLY') -- fails: 22023
SELECT has_table_privilege('sys_nobody', 'sys_items', 'SELECT') -- fails: 42704
SELECT has_column_privilege('sys_items', 'absent', 'SELECT') -- fails: 42703
SELECT has_schema_privilege('sys_nowhere', 'USAGE') -- fails: 3F000
SELECT has_sequence_privilege('sys_items', 'USAGE') -- fails: 42809
SELECT grantee = 0, privilege_type, is_grantable FROM aclexplode(acldefault('d', 10)) ORDER BY 1, 2
SELECT array_length(acldefault('r', 10), 1), acldefault('c', 10), acldefault('r', 10) @> makeaclitem(10, 10, 'SELECT', false), acldefault('n', 10)::text LIKE '{%=UC/%}', array_to_string(acldefault('f', 10), E'\n') LIKE '=X/%'
SELECT pg_size_pretty(size), pg_size_pretty(size * 1000.5), pg_size_pretty(size * size) FROM sys_items ORDER BY id
SELECT pg_size_pretty(10485247::bigint), pg_size_pretty(10485248::bigint), pg_size_pretty(9223372036854775807), pg_size_bytes('1.5 GB'), pg_size_bytes(' -2e3kb '), pg_size_bytes('7')
SELECT pg_size_bytes('1 parsec') -- fails: 22023
SELECT pg_relation_size('sys_view'), pg_table_size('sys_items') >= 0, pg_total_relation_size('sys_items') >= pg_relation_size('sys_items'), pg_indexes_size('sys_items'), pg_relation_size(1), pg_database_size(current_database()) >= 0
SELECT pg_encoding_to_char(6), pg_encoding_to_char(99), pg_char_to_encoding('latin-1'), pg_char_to_encoding('none'), pg_encoding_max_length(6), pg_tablespace_location(1663), pg_stat_get_numscans(1), pg_relation_is_publishable('sys_items'), pg_relation_is_publishable('sys_view'), pg_relation_is_updatable('sys_items', false)
SELECT * FROM pg_partition_ancestors('sys_items')
SELECT * FROM pg_options_to_table(ARRAY['a=b=c', 'd'])
DROP VIEW sys_view
DROP TABLE sys_items
DROP TABLE "Sys Odd"
SELECT amname, p, pg_indexam_has_property(oid, p) FROM pg_am, unnest('{can_order,CAN_UNIQUE,can_multi_col,can_exclude,can_include,other}'::text[]) p ORDER BY 1, 2
SELECT name, version, requires FROM pg_available_extension_versions() WHERE name = 'no such'
