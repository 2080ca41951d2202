package io.lakegate.worker.copy;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.copy.CopyOptions;
import io.lakegate.protocol.value.Format;
import io.lakegate.worker.access.FileAccess;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.lake.DiskErrors;
import io.lakegate.worker.lake.SpoolDirectory;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.ClientLink;
import io.lakegate.worker.result.ResultRows;
import io.lakegate.worker.sql.builtin.BuiltInRules;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.FileFormat;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.remedy.ParquetValues;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.schema.Layout;
import io.lakegate.worker.sql.translate.Translator.Destination;
import io.lakegate.worker.sql.types.NeededDigits;
import io.lakegate.worker.sql.types.SqlType;
import io.lakegate.worker.statement.EnginePlanner;
import io.lakegate.worker.statement.Outcome;
import io.lakegate.worker.statement.Plan;
import io.lakegate.worker.statement.RowPlan;
import io.lakegate.worker.statement.StatementContext;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** COPY TO a file. DuckDB writes every file, since only it can reach an object store. */
public record ExportPlan(StatementContext context, EnginePlanner planner, Command.CopyToFile copy) implements Plan {
    /** DuckDB reads a part into memory whole. */
    private static final int PART_BYTES = 16 << 20;

    private static final int MESSAGE_HEADER = 5;
    private static final Sql HELD = Sql.name(List.of("temp", "main", "_lakegate_export"));

    @Override
    public Outcome run(Parameters parameters, List<Format> formats) {
        context.permissions().requireWriter("COPY to a file");
        String path = new FileAccess(context.lake()).writable(copy.path());
        Destination destination = copy.format() instanceof FileFormat.OfDuckDb ? Destination.FILE : Destination.CLIENT;
        try (CopyTo source = CopyTo.describe(planner, copy.query(), copy.table(), List.of(), destination)) {
            if (FileAccess.isLocal(path)) {
                Files.createDirectories(Path.of(path).resolveSibling(""));
            }
            long count = switch (copy.format()) {
                case FileFormat.OfDuckDb format -> write(source.plan(), format, path);
                case FileFormat.OfPostgres(CopyOptions options) -> encode(source, options, path);
            };
            return new Outcome.Done("COPY " + count, count);
        } catch (IOException | UncheckedIOException e) {
            throw DiskErrors.of("could not write \"%s\"".formatted(path), e);
        }
    }

    private long write(RowPlan query, FileFormat.OfDuckDb format, String path) {
        if (query.fields().stream().noneMatch(field -> field.type().isPacked())) {
            return query.runWithin(copier(Sql.verbatim(query.engineText()), format, path));
        }
        // A file's column has one scale, which only the values can tell.
        query.runWithin(rows -> Sql.of("CREATE OR REPLACE TEMPORARY TABLE $1 AS $2", HELD, rows));
        try {
            return writeHeld(query.fields(), format, path);
        } finally {
            dropHeld();
        }
    }

    private void dropHeld() {
        try {
            context.engine().connection().count(Sql.of("DROP TABLE $1", HELD));
        } catch (EngineException _) {
            // An error has ended DuckDB's transaction, and the table goes with that.
        }
    }

    private long writeHeld(List<SqlType.Field> fields, FileFormat.OfDuckDb format, String path) {
        Connection connection = context.engine().connection();
        List<Sql> items = new ArrayList<>();
        for (Layout.Column column : context.environment().engineColumns(Sql.of("FROM $1", HELD))) {
            Sql name = Sql.name(column.name());
            SqlType type = fields.get(items.size()).type();
            if (type.isPacked()) {
                NeededDigits digits = NeededDigits.parse(connection
                        .query("SELECT $1", NeededDigits.query(name, HELD))
                        .text()
                        .orElseThrow());
                items.add(Sql.of(
                        "CAST($1 AS $2) AS $1",
                        name,
                        digits.typeOf(column.name()).withDimensions(type.dimensions())));
            } else {
                items.add(name);
            }
        }
        Sql rows = Sql.of("SELECT $1 FROM $2", Sql.list(items), HELD);
        return connection.count(copier(rows, format, path).apply(rows));
    }

    /** Makes the COPY for rows that have the columns of this query. */
    private UnaryOperator<Sql> copier(Sql query, FileFormat.OfDuckDb format, String path) {
        Typing typing = new Typing(BuiltInRules.RULES, context.environment(), new HashMap<>());
        Optional<Sql> checked = format.parquet() ? ParquetValues.selectList(typing, query, false) : Optional.empty();
        return rows -> {
            Sql written = checked.isEmpty() ? rows : Sql.of("SELECT $1 FROM ($2)", checked.get(), rows);
            return Sql.of("COPY ($1) TO $2 ($3)", written, Sql.literal(path), format.options());
        };
    }

    private long encode(CopyTo source, CopyOptions options, String path) throws IOException {
        try (SpoolDirectory.Claim space = context.lake().spoolDirectory().claim();
                ResultRows rows = source.stream(options)) {
            Path folder = space.createFolder("export");
            List<Path> parts = new ArrayList<>();
            WireBuffer messages = new WireBuffer();
            rows.encoder().begin(messages);
            long count = rows.write(messages, Long.MAX_VALUE, () -> append(messages, folder, parts, space));
            rows.encoder().end(messages);
            append(messages, folder, parts, space);
            Sql list = Sql.list(parts, part -> Sql.literal(part.toString()));
            Sql upload =
                    Sql.of("COPY (SELECT content FROM read_blob([$1])) TO $2 (FORMAT blob)", list, Sql.literal(path));
            context.engine().connection().count(upload);
            return count;
        }
    }

    /** Moves the contents of CopyData messages to the last part, or to a new one if that is full. */
    private static void append(WireBuffer messages, Path folder, List<Path> parts, SpoolDirectory.Claim space) {
        space.add(messages.size());
        try {
            if (parts.isEmpty() || Files.size(parts.getLast()) >= PART_BYTES) {
                parts.add(Files.createFile(folder.resolve("%09d".formatted(parts.size()))));
            }
            try (OutputStream out = new BufferedOutputStream(
                    Files.newOutputStream(parts.getLast(), StandardOpenOption.APPEND), ClientLink.ENVELOPE_SIZE)) {
                ByteBuffer lengths = ByteBuffer.wrap(messages.array());
                for (int at = 0; at < messages.size(); at += 1 + lengths.getInt(at + 1)) {
                    out.write(messages.array(), at + MESSAGE_HEADER, 1 + lengths.getInt(at + 1) - MESSAGE_HEADER);
                }
            }
            messages.resize(0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
