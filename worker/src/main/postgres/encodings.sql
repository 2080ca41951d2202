SELECT pg_encoding_to_char(number), pg_encoding_max_length(number) FROM generate_series(0, 41) number ORDER BY number;
