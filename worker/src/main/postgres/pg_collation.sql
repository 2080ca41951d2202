SELECT oid, collname, collnamespace, collowner, collprovider, collisdeterministic, collencoding, collcollate, collctype
FROM pg_collation
WHERE collname IN ('default', 'C', 'POSIX', 'ucs_basic')
ORDER BY oid;
