package io.lakegate.worker.copy;

import static java.util.Objects.requireNonNull;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.copy.CopyOptions;
import io.lakegate.protocol.value.Format;
import io.lakegate.worker.access.FileAccess;
import io.lakegate.worker.lake.SpoolDirectory;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.ClientLink;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.FileFormat;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.statement.EnginePlanner;
import io.lakegate.worker.statement.Outcome;
import io.lakegate.worker.statement.Plan;
import io.lakegate.worker.statement.StatementContext;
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
public record ImportPlan(StatementContext context, EnginePlanner planner, Command.CopyFromFile copy) implements Plan {

    @Override
    public Outcome run(Parameters parameters, List<Format> formats) {
        context.permissions().requireReader("COPY from a file");
        String path = new FileAccess(context.lake()).readable(copy.path());
        try {
            long count = switch (copy.format()) {
                case FileFormat.OfDuckDb format -> new CopyFrom(context, planner, copy.table()).load(path, format);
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

    private long fetchAndLoad(String url, CopyOptions options) throws IOException {

        try (SpoolDirectory.Claim space = context.lake().spoolDirectory().claim()) {
            Path file = space.createFolder("import").resolve("data");
            Sql fetch = Sql.of(
                    "COPY (SELECT content FROM read_blob($1) WHERE filename = $1) TO $2 (FORMAT blob)",
                    Sql.literal(url),
                    Sql.literal(file.toString()));
            if (context.engine().claim().count(fetch) == 0) {
                throw new NoSuchFileException(url);
            }
            space.add(Files.size(file));
            return load(file, options);
        }
    }

    private long load(Path file, CopyOptions options) throws IOException {
        try (InputStream raw = Files.newInputStream(file);
                InputStream in = copy.path().endsWith(".gz") ? new GZIPInputStream(raw) : raw) {
            return new CopyFrom(context, planner, copy.table()).load(options, loader -> {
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
