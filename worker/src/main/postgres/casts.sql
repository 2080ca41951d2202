SELECT s.typname, t.typname, castcontext
FROM pg_cast JOIN pg_type s ON s.oid = castsource JOIN pg_type t ON t.oid = casttarget
ORDER BY s.typname COLLATE "C", t.typname COLLATE "C";
