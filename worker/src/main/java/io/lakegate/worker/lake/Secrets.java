package io.lakegate.worker.lake;

import io.lakegate.config.Folders;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.sql.fragment.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gives DuckDB a tenant's logins, and keeps them out of its complaints. */
public final class Secrets {
    private static final Pattern NAME = Pattern.compile("CREATE OR REPLACE SECRET (\"[\\w-]+\")");

    /** The beginnings of DuckDB's messages that quote no value. */
    private static final Pattern HARMLESS = Pattern.compile(
            "Unknown parameter '\\w+'|Failed to cast option '\\w+' to type '\\w+'|Secret Validation Failure");

    private Secrets() {}

    /** Lets DuckDB see these persistent secrets, and none of the others that this account has saved. */
    static void admitStored(Connection connection, List<String> files, Path folder) throws IOException {
        if (files.isEmpty()) {
            connection.execute("SET allow_persistent_secrets = false");
            return;
        }
        Files.createDirectories(folder);
        for (String file : files) {
            Files.copy(Path.of(file), folder.resolve(Path.of(file).getFileName()));
        }
        connection.execute("SET secret_directory = $1", Sql.literal(folder.toString()));
    }

    /** DuckDB reads a stored secret at its first use, which would be too late, behind the lock. */
    static void loadStored(Connection connection, Path folder) throws IOException {
        if (Files.exists(folder)) {
            connection.execute("SELECT count(*) FROM duckdb_secrets()");
            Folders.delete(folder);
        }
    }

    /** Makes or replaces secrets. Transactions that begin later use the new ones. */
    public static void create(Connection connection, List<String> statements) {
        for (String statement : statements) {
            try {
                connection.execute(Sql.verbatim(statement));
            } catch (EngineException e) {
                throw refusal(statement, e);
            }
        }
    }

    /** It has no cause, since DuckDB's message may quote the statement. */
    private static SqlException refusal(String statement, EngineException failure) {
        Matcher name = NAME.matcher(statement);
        Matcher reason = HARMLESS.matcher(failure.getMessage());
        String why = !reason.lookingAt()
                ? failure.heading()
                : reason.group().startsWith("Secret")
                        ? "the credential chain found no login; see provider, chain and profile"
                        : reason.group() + " in secret_parameters";
        return SqlState.SYSTEM_ERROR.error(
                "DuckDB refuses the secret%s: %s", name.lookingAt() ? " " + name.group(1) : "", why);
    }
}
