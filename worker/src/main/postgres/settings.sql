-- Writes resources/io/lakegate/worker/settings/settings.tsv. Run it with `psql -XAt -F $'\t' -f` on PostgreSQL 15.
SELECT name, vartype, context, boot_val, unit, min_val, max_val, array_to_string(enumvals, ',')
FROM pg_settings
ORDER BY lower(name) COLLATE "C";
