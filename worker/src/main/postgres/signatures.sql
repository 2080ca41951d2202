-- Functions and operators: name, kind, parameter types, variadic element, result, returns a set, parameter names,
-- defaults, the names and types of output columns, and provolatile. Operators have the kind o.
WITH parameter AS (
    SELECT p.oid AS function, a.position, coalesce(a.mode, 'i') AS mode, a.name,
        CASE t.typtype WHEN 'c' THEN 'record' ELSE t.typname END AS typname
    FROM pg_proc p,
        unnest(coalesce(proallargtypes, proargtypes::oid[]), proargmodes, proargnames)
            WITH ORDINALITY a(type, mode, name, position)
        JOIN pg_type t ON t.oid = a.type
)
SELECT * FROM (
    SELECT proname::text AS name, prokind::text,
        coalesce((SELECT string_agg(typname, ',' ORDER BY position) FROM parameter
            WHERE function = p.oid AND mode IN ('i', 'b', 'v')), '') AS parameters,
        (SELECT typname FROM pg_type WHERE oid = provariadic), r.typname AS result, proretset,
        (SELECT string_agg(name, ',' ORDER BY position) FROM parameter WHERE function = p.oid AND mode IN ('i', 'b', 'v')),
        regexp_replace(pg_get_expr(proargdefaults, 0), '''|::[a-z]+(\[\])?| ', '', 'g'),
        (SELECT string_agg(name || ':' || typname, ',' ORDER BY position) FROM parameter
            WHERE function = p.oid AND mode IN ('o', 'b', 't')),
        provolatile
    FROM pg_proc p JOIN pg_type r ON r.oid = prorettype
    WHERE pronamespace IN ('pg_catalog'::regnamespace, 'information_schema'::regnamespace)
    UNION ALL
    SELECT oprname, 'o', concat_ws(',', l.typname, r.typname), NULL, t.typname, false, NULL, NULL, NULL,
        (SELECT provolatile FROM pg_proc WHERE oid = oprcode)
    FROM pg_operator
        LEFT JOIN pg_type l ON l.oid = oprleft JOIN pg_type r ON r.oid = oprright JOIN pg_type t ON t.oid = oprresult
) signature
WHERE parameters || ',' || result !~ 'internal|cstring|trigger|handler'
ORDER BY name COLLATE "C", parameters COLLATE "C";
