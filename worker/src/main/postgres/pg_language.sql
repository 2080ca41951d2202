SELECT oid, lanname, lanowner, lanispl, lanpltrusted, lanplcallfoid, laninline, lanvalidator
FROM pg_language
WHERE NOT lanispl
ORDER BY oid;
