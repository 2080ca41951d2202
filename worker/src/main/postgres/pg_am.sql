SELECT oid, amname, amhandler::oid, amtype FROM pg_am ORDER BY oid;
