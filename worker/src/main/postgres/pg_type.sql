-- Row types are left out: Lakegate makes them from its own relations. 13000 is its OID for information_schema.
SELECT oid, typname, CASE typnamespace WHEN 11 THEN 11 ELSE 13000 END, typowner, typlen, typbyval, typtype,
    typcategory, typispreferred, typisdefined, typdelim, typrelid, typsubscript::oid, typelem, typarray, typinput::oid,
    typoutput::oid, typreceive::oid, typsend::oid, typmodin::oid, typmodout::oid, typanalyze::oid, typalign, typstorage,
    typnotnull, typbasetype, typtypmod, typndims, typcollation
FROM pg_type t
WHERE typtype <> 'c' AND NOT EXISTS (SELECT FROM pg_type e WHERE e.oid = t.typelem AND e.typtype = 'c')
ORDER BY oid;
