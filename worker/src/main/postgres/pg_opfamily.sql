SELECT oid, opfmethod, opfname, opfnamespace, opfowner FROM pg_opfamily ORDER BY oid;
