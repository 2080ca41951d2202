package io.lakegate.worker.remedy;

import static io.lakegate.worker.sql.fragment.Sql.literal;

import com.google.errorprone.annotations.CompileTimeConstant;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.sql.fragment.Sql;

/**
 * A Parquet file that lists the deleted rows of a data file. If several commits have deleted them, each row has a stamp
 * that names its snapshot.
 *
 * @param key in Base64, or empty if the lake is not encrypted
 */
public record DeleteFile(String path, String key) {
    public static final Sql STAMP = Sql.of("_ducklake_internal_snapshot_id");

    /** A query for its rows. Those without a stamp have NULL. */
    public Sql rows() {
        Sql scan = Sql.of(
                "read_parquet($1$2, hive_partitioning = false)", literal(path), encryption(", encryption_config ="));
        return Sql.of("(FROM $1 UNION ALL BY NAME SELECT NULL::BIGINT AS $2 WHERE false)", scan, STAMP);
    }

    /** The statement that writes it, with the field ids that DuckLake gives to the columns. */
    public Sql writing(Sql query) {
        return Sql.of("""
                COPY ($1) TO $2 (FORMAT parquet, RETURN_STATS,
                FIELD_IDS {file_path: 2147483646, pos: 2147483645, $3: 2147483539}$4)""", query, literal(path), STAMP, encryption(", ENCRYPTION_CONFIG"));
    }

    private Sql encryption(@CompileTimeConstant String option) {
        return key.isEmpty()
                ? Sql.empty()
                : Sql.of("$1 {footer_key_value: from_base64($2)}", Sql.of(option), literal(key));
    }

    /** DuckDB's own error may quote the statement, and with it the key. */
    public SqlException failure(EngineException error) {
        return SqlState.IO_ERROR
                .error("could not use the delete file \"%s\"", path)
                .withDetail(error.getMessage().lines().findFirst().orElse(""));
    }

    @Override
    public String toString() {
        return path;
    }
}
