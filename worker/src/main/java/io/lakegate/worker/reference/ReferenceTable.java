package io.lakegate.worker.reference;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;

/** Each table's columns are those of the query of its name in src/main/postgres. */
public enum ReferenceTable {
    SETTINGS,
    KEYWORDS,
    SYSTEM_RELATIONS,
    SYSTEM_COLUMNS,
    ENCODINGS,
    PG_AGGREGATE,
    PG_AM,
    PG_CAST,
    PG_COLLATION,
    PG_LANGUAGE,
    PG_OPCLASS,
    PG_OPERATOR,
    PG_OPFAMILY,
    PG_PROC,
    PG_RANGE,
    PG_TYPE,
    TYPES,
    CASTS,
    SIGNATURES;

    /** A NULL is an empty field. */
    public List<String[]> rows() {
        try (InputStream in = ReferenceTable.class.getResourceAsStream(name().toLowerCase(Locale.ROOT) + ".tsv")) {
            return new String(in.readAllBytes(), UTF_8)
                    .lines()
                    .map(line -> line.split("\t", -1))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
