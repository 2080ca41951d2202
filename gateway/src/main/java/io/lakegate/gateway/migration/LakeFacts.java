package io.lakegate.gateway.migration;

import java.util.List;

/**
 * Which lake a catalog holds, and how far it has come. A fact that a damaged catalog cannot give is empty.
 *
 * @param id the UUID of the lake's first schema
 */
record LakeFacts(String version, String snapshot, String id) {
    /** One value each, in DuckDB, SQLite and PostgreSQL alike, and in every version of the specification. */
    static final List<String> QUERIES = List.of(
            "SELECT min(value) FROM ducklake_metadata WHERE key = 'version'",
            "SELECT CAST(max(snapshot_id) AS VARCHAR) FROM ducklake_snapshot",
            "SELECT min(CAST(schema_uuid AS VARCHAR)) FROM ducklake_schema WHERE schema_id = 0");

    static LakeFacts of(List<String> answers) {
        return new LakeFacts(answers.get(0), answers.get(1), answers.get(2));
    }
}
