SELECT oid, oprname, oprnamespace, oprowner, oprkind, oprcanmerge, oprcanhash, oprleft, oprright, oprresult, oprcom,
    oprnegate, oprcode::oid, oprrest::oid, oprjoin::oid
FROM pg_operator
ORDER BY oid;
