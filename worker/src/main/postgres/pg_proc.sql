-- The bodies of SQL functions are left out. The last two columns are the arguments and the result as they are printed.
SELECT oid, proname, CASE pronamespace WHEN 11 THEN 11 ELSE 13000 END, proowner, prolang, procost, prorows,
    provariadic, prosupport::oid, prokind, prosecdef, proleakproof, proisstrict, proretset, provolatile, proparallel,
    pronargs, pronargdefaults, prorettype, '{' || array_to_string(proargtypes, ',') || '}', proallargtypes, proargmodes,
    '{' || array_to_string(proargnames, ',') || '}', pg_get_expr(proargdefaults, 0),
    CASE prolang WHEN 14 THEN proname ELSE prosrc END, pg_get_function_arguments(oid), pg_get_function_result(oid)
FROM pg_proc
WHERE proname !~ '^plpgsql_'
ORDER BY oid;
