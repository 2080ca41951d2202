package io.lakegate.worker.copy;

import static java.util.Objects.requireNonNull;

import io.lakegate.config.Folders;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.copy.CopyOptions;
import io.lakegate.protocol.value.Format;
import io.lakegate.worker.access.FileAccess;
import io.lakegate.worker.lake.SpoolDirectory;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.ClientLink;
import io.lakegate.worker.sql.change.FastPath;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.FileFormat;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.statement.EnginePlanner;
import io.lakegate.worker.statement.Outcome;
import io.lakegate.worker.statement.Plan;
import io.lakegate.worker.transaction.SessionEngine;
import io.lakegate.worker.transaction.Transaction;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.GZIPInputStream;

/** COPY FROM a file. PostgreSQL's formats take the same way into the table as a client's data. */
public record ImportPlan(
        EnginePlanner planner, SessionEngine engine, Transaction transaction, Command.CopyFromFile copy)
        implements Plan {
    private static final Sql STAGING = Sql.of("temp.main._lakegate_import");

    @Override
    public Outcome run(Parameters parameters, List<Format> formats) {
        String path = new FileAccess(engine.shared().lake()).readable(copy.path());
        try {
            long count = switch (copy.format()) {
                case FileFormat.OfDuckDb format -> byDuckDb(path, format.options());
                case FileFormat.OfPostgres(CopyOptions options) ->
                    FileAccess.isLocal(path) ? load(Path.of(path), options) : fetchAndLoad(path, options);
            };
            return new Outcome.Done("COPY " + count, count);
        } catch (NoSuchFileException e) {
            throw new SqlException(SqlState.IO_ERROR, "file \"%s\" does not exist".formatted(path), e);
        } catch (IOException e) {
            throw new SqlException(SqlState.IO_ERROR, "could not read \"%s\": %s".formatted(path, e), e);
        }
    }

    private long byDuckDb(String path, Sql options) {
        Sql from = Sql.of("FROM $1 ($2)", Sql.literal(path), options);
        return CopyInPlan.into(copy.table().name(), transaction, connection -> {
            CopyDestination table = CopyInPlan.destination(engine, transaction, connection, copy.table());
            Sql name = table.translator().sql();
            Sql columns = Sql.names(table.loadedNames());
            if (table.allows(FastPath.DIRECT_COPY)) {
                return connection.count(Sql.of("COPY $1 ($2) $3", name, columns, from));
            }
            // By way of a table, so that DuckDB matches and converts the file's columns as it does for any other.
            connection.execute("CREATE TEMP TABLE $1 AS SELECT $2 FROM $3 LIMIT 0", STAGING, columns, name);
            connection.count(Sql.of("COPY $1 $2", STAGING, from));
            long count =
                    new CheckedCopy(planner, engine, transaction, table).insert(Sql.of("SELECT * FROM $1", STAGING));
            connection.execute("DROP TABLE $1", STAGING);
            transaction.redoLog().unrepeatable("COPY from a file");
            return count;
        });
    }

    private long fetchAndLoad(String url, CopyOptions options) throws IOException {
        Path folder = Files.createTempDirectory(
                engine.shared().lake().spoolDirectory().path(), "import");
        Path file = folder.resolve("data");
        try (SpoolDirectory.Claim space =
                engine.shared().lake().spoolDirectory().claim()) {
            Sql fetch = Sql.of(
                    "COPY (SELECT content FROM read_blob($1) WHERE filename = $1) TO $2 (FORMAT blob)",
                    Sql.literal(url),
                    Sql.literal(file.toString()));
            if (engine.claim().count(fetch) == 0) {
                throw new NoSuchFileException(url);
            }
            space.add(Files.size(file));
            return load(file, options);
        } finally {
            Folders.delete(folder);
        }
    }

    private long load(Path file, CopyOptions options) throws IOException {
        try (InputStream raw = Files.newInputStream(file);
                InputStream in = copy.path().endsWith(".gz") ? new GZIPInputStream(raw) : raw) {
            return CopyInPlan.load(planner, engine, transaction, new Command.CopyIn(copy.table(), options), loader -> {
                for (byte[] piece = next(in); piece.length > 0; piece = next(in)) {
                    loader.accept(ByteBuffer.wrap(piece));
                }
            });
        } catch (UncheckedIOException e) {
            throw requireNonNull(e.getCause());
        }
    }

    private static byte[] next(InputStream in) {
        try {
            return in.readNBytes(ClientLink.ENVELOPE_SIZE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
