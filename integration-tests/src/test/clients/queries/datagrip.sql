== connect
SET extra_float_digits = 3;
SET application_name = '';
SELECT current_database() AS a, current_schemas(false) AS b, current_user;
SHOW DateStyle;
-- shape
SELECT round(extract(epoch FROM pg_postmaster_start_time() AT TIME ZONE 'UTC')) AS started;
-- shape
SELECT held.transactionid::varchar::bigint FROM pg_catalog.pg_locks held WHERE held.transactionid IS NOT NULL ORDER BY pg_catalog.age(held.transactionid) DESC LIMIT 1;
-- shape
SELECT CASE WHEN pg_catalog.pg_is_in_recovery() THEN NULL ELSE (pg_catalog.txid_current() % 4294967296)::varchar::bigint END AS now;
-- shape
SELECT usesuper FROM pg_user WHERE usename = current_user;
-- shape
SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid();
SELECT * FROM (SELECT name, is_dst FROM pg_catalog.pg_timezone_names UNION DISTINCT SELECT abbrev, is_dst FROM pg_catalog.pg_timezone_abbrevs) zones WHERE name IN ('UTC', 'Asia/Tokyo');

== server objects
-- shape
SELECT datname, note.description, datistemplate, datallowconn, pg_catalog.pg_get_userbyid(d.datdba) AS "owner"
FROM pg_catalog.pg_database d LEFT JOIN pg_catalog.pg_shdescription note ON note.objoid = d.oid
ORDER BY CASE WHEN datname = pg_catalog.current_database() THEN -1::bigint ELSE d.oid::bigint END LIMIT 1;
-- shape
SELECT r.oid::bigint, rolname, rolsuper, rolcanlogin, rolconnlimit, rolvaliduntil, rolbypassrls, rolconfig FROM pg_catalog.pg_roles r;
-- shape
SELECT member id, roleid role_id, admin_option FROM pg_catalog.pg_auth_members ORDER BY id, roleid::text;
-- shape
SELECT oid, spcacl AS acl FROM pg_catalog.pg_tablespace UNION ALL SELECT oid, datacl FROM pg_catalog.pg_database UNION ALL SELECT oid, lanacl FROM pg_language UNION ALL SELECT oid, fdwacl FROM pg_foreign_data_wrapper;
SELECT e.oid, e.xmin, evtname, evtfoid::regproc::text, evttags, evtenabled FROM pg_catalog.pg_event_trigger e;
SELECT m.oid, m.xmin, amname, amhandler::oid, p.proname, amtype FROM pg_am m JOIN pg_proc p ON m.amhandler::oid = p.oid WHERE amname = 'btree';
-- shape
SELECT e.oid, e.xmin, extname, array(SELECT unnest FROM unnest(offered.versions) WHERE unnest > extversion) AS updates
FROM pg_catalog.pg_extension e LEFT JOIN (SELECT name, array_agg(version) AS versions FROM pg_available_extension_versions() GROUP BY name) offered ON offered.name = e.extname;
SELECT c.xmin, quote_ident(s.typname), c.castcontext, c.castmethod, f.proname FROM pg_cast c JOIN pg_type s ON s.oid = c.castsource::oid
LEFT JOIN pg_proc f ON f.oid = c.castfunc::oid WHERE s.typname = 'date';

== introspect a schema
-- with: 'sales'::regnamespace::oid
SELECT relname, pg_catalog.translate(relkind, 'mp', 'Mr') AS kind FROM pg_catalog.pg_class WHERE relnamespace IN ($1) AND relkind IN ('r', 'm', 'v', 'S')
UNION ALL SELECT typname, 'T' FROM pg_type t LEFT JOIN pg_class r ON r.oid = t.typrelid WHERE typnamespace IN ($1) AND (typtype IN ('d', 'e') OR r.relkind = 'c'::"char")
UNION ALL SELECT oprname, 'O' FROM pg_operator WHERE oprnamespace IN (NULL)
UNION ALL SELECT proname, CASE WHEN prokind != 'a' THEN 'R' ELSE 'a' END FROM pg_proc WHERE pronamespace IN ($1);
SELECT r.relname, r.xmin, reloptions, relpersistence, relispartition, relam, pg_catalog.pg_get_partkeydef(r.oid),
    (SELECT pg_catalog.array_agg(inhparent::bigint ORDER BY inhseqno)::varchar FROM pg_catalog.pg_inherits WHERE inhrelid = r.oid) AS parents
FROM pg_catalog.pg_class r WHERE relnamespace = 'sales'::regnamespace::oid AND relkind IN ('r', 'm', 'v') AND pg_catalog.age(r.xmin) <= coalesce(nullif(greatest(pg_catalog.age('1'::varchar::xid), -1), -1), 2147483647);
SELECT r.relname, pg_catalog.format_type(seqtypid, NULL), seqstart, seqincrement, seqmax, seqcache, seqcycle FROM pg_catalog.pg_sequence JOIN pg_class r ON r.oid = seqrelid;
WITH own AS (SELECT oid AS id, relname FROM pg_class WHERE relnamespace = 'sales'::regnamespace AND relkind = 'r')
SELECT relname, attnum AS position, attname, a.xmin, atttypmod, attndims, pg_catalog.format_type(atttypid, atttypmod), attnotnull,
    pg_catalog.pg_get_expr(d.adbin, own.id), NOT attislocal, attfdwoptions, attidentity, attgenerated
FROM own JOIN pg_attribute a ON a.attrelid = own.id LEFT JOIN pg_attrdef d ON (a.attrelid, a.attnum) = (d.adrelid, d.adnum) WHERE attnum > 0;
SELECT x.relname, k AS place, k <= indnkeyatts AS in_key, i.indkey[k - 1], i.indoption[k - 1], i.indcollation[k - 1], class.opcname, can_order,
    CASE WHEN i.indkey[k - 1] = 0 THEN pg_catalog.pg_get_indexdef(i.indexrelid, k::int, true) END AS expression
FROM pg_catalog.pg_index i JOIN pg_catalog.pg_class x ON x.oid = i.indexrelid
CROSS JOIN unnest(i.indkey) WITH ORDINALITY u(u, k) LEFT JOIN pg_catalog.pg_opclass class ON class.oid = i.indclass[k - 1]
CROSS JOIN pg_catalog.pg_indexam_has_property(x.relam, 'can_order') can_order
WHERE x.relnamespace = 'sales'::regnamespace;
SELECT conname, k.xmin::varchar::bigint > 0, contype, conkey, confkey, condeferred, connoinherit, confupdtype, pg_catalog.pg_get_expr(conbin, conrelid),
    conexclop::int[], array(SELECT unnest::regoper::varchar FROM unnest(conexclop)) AS operators
FROM pg_catalog.pg_constraint k WHERE connamespace = 'sales'::regnamespace;
WITH languages AS (SELECT oid AS language, lanname FROM pg_language),
    routines AS (SELECT proname, prolang AS language, xmin AS state, proargtypes::int[], proallargtypes::int[], array_length(proargtypes, 1), procost AS cost, prorows AS rows
        FROM pg_proc WHERE pronamespace = 'sales'::regnamespace)
SELECT * FROM routines NATURAL JOIN languages;
SELECT DISTINCT unnest(proargtypes) AS type FROM pg_proc WHERE pronamespace = 'sales'::regnamespace UNION SELECT aggtranstype::oid FROM pg_aggregate WHERE false;
SELECT aggtransfn::regproc::text, CASE WHEN aggfinalfn::oid = 0 THEN 0 ELSE prorettype END, CASE WHEN aggsortop = 0 THEN NULL ELSE aggsortop::regoper::varchar END
FROM pg_aggregate JOIN pg_proc p ON aggfnoid = p.oid WHERE pronamespace = 'sales'::regnamespace;
SELECT oprcode::varchar, oprcom::regoper::varchar FROM pg_operator WHERE oprnamespace = 'sales'::regnamespace;
SELECT amopopr::regoperator::varchar FROM pg_amop JOIN pg_opfamily f ON f.oid = amopfamily WHERE opfnamespace = 'sales'::regnamespace;
SELECT amproc::oid, amproc::regprocedure::varchar, amproclefttype::regtype::varchar FROM pg_amproc JOIN pg_opfamily f ON f.oid = amprocfamily WHERE opfnamespace = 'sales'::regnamespace;
SELECT polname, polroles, pg_get_expr(polqual, polrelid) FROM pg_policy;
SELECT tgname, pg_catalog.encode(tgargs, 'escape'), tgattr, tgconstraint != 0, pg_catalog.pg_get_triggerdef(oid, true) FROM pg_trigger WHERE NOT tgisinternal;
SELECT r.relname, r.relkind::char, note.objsubid, note.description FROM pg_description note JOIN pg_class r ON r.oid = note.objoid
WHERE r.relnamespace = 'sales'::regnamespace AND note.classoid = 'pg_catalog.pg_class'::regclass;
SELECT counter.relname, owner.relname, d.refobjsubid FROM pg_depend d JOIN pg_class counter ON counter.oid = d.objid AND counter.relkind = 'S'
JOIN pg_class owner ON owner.oid = d.refobjid WHERE d.classid = 'pg_class'::regclass::oid AND d.refobjsubid <> 0;

== columns of views
SELECT attname, pg_catalog.format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 'sales.spending'::regclass AND attnum > 0;

== data editor
-- origins
SELECT t.* FROM sales.customers t ORDER BY id LIMIT 501;
-- with: 'Bea', 2
UPDATE sales.customers SET name = $1::varchar(40) WHERE id = $2::integer;
-- shape
SELECT t.*, CTID FROM public."Field Notes" t LIMIT 501;
-- shape
EXPLAIN (FORMAT JSON) SELECT * FROM sales.orders;
