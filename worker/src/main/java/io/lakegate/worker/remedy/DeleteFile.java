package io.lakegate.worker.remedy;

import static io.lakegate.config.SqlText.literal;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.EngineException;

/**
 * A Parquet file that lists the deleted rows of a data file. If several commits have deleted them, each row has a stamp
 * that names its snapshot.
 *
 * @param key in Base64, or empty if the lake is not encrypted
 */
public record DeleteFile(String path, String key) {
    public static final String STAMP = "_ducklake_internal_snapshot_id";

    /** A query for its rows. Those without a stamp have NULL. */
    public String rows() {
        return "(FROM read_parquet(%s%s, hive_partitioning = false) UNION ALL BY NAME SELECT NULL::BIGINT AS %s WHERE false)"
                .formatted(literal(path), key.isEmpty() ? "" : ", encryption_config = " + encryption(), STAMP);
    }

    /** The statement that writes it, with the field ids that DuckLake gives to the columns. */
    public String writing(String query) {
        return """
                COPY (%s) TO %s (FORMAT parquet, RETURN_STATS,
                FIELD_IDS {file_path: 2147483646, pos: 2147483645, %s: 2147483539}%s)""".formatted(query, literal(path), STAMP, key.isEmpty() ? "" : ", ENCRYPTION_CONFIG " + encryption());
    }

    private String encryption() {
        return "{footer_key_value: from_base64(%s)}".formatted(literal(key));
    }

    /** DuckDB's own error may quote the statement, and with it the key. */
    public SqlException failure(EngineException error) {
        return new SqlException(SqlState.IO_ERROR, "could not use the delete file \"%s\"".formatted(path))
                .withDetail(error.getMessage().lines().findFirst().orElse(""));
    }

    @Override
    public String toString() {
        return path;
    }
}
