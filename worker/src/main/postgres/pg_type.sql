-- 13000 is Lakegate's OID for information_schema.
SELECT oid, typname, CASE typnamespace WHEN 11 THEN 11 ELSE 13000 END, typowner, typlen, typbyval, typtype,
    typcategory, typispreferred, typisdefined, typdelim, typrelid, typsubscript::oid, typelem, typarray, typinput::oid,
    typoutput::oid, typreceive::oid, typsend::oid, typmodin::oid, typmodout::oid, typanalyze::oid, typalign, typstorage,
    typnotnull, typbasetype, typtypmod, typndims, typcollation
FROM pg_type
WHERE oid < 16384
ORDER BY oid;
