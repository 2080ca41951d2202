SELECT name, vartype, context, boot_val, unit, min_val, max_val, array_to_string(enumvals, ',')
FROM pg_settings
ORDER BY lower(name) COLLATE "C";
