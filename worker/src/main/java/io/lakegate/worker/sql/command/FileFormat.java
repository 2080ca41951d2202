package io.lakegate.worker.sql.command;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.copy.CopyOption;
import io.lakegate.protocol.copy.CopyOptions;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** The format of a COPY with a file. */
public sealed interface FileFormat {
    /** Text, CSV or binary. */
    record OfPostgres(CopyOptions options) implements FileFormat {}

    /** Parquet or JSON, with the options as SQL. */
    record OfDuckDb(boolean parquet, Sql options) implements FileFormat {
        /** Those that name files are missing on purpose: they could lead out of the place. */
        private static final Set<String> OPTIONS = Lexer.words("""
                compression compression_level row_group_size row_group_size_bytes parquet_version partition_by
                write_partition_columns per_thread_output file_size_bytes overwrite overwrite_or_ignore append array
                dateformat timestampformat""");

        private static Sql render(CopyOption option) {
            if (!OPTIONS.contains(option.name())) {
                throw SqlState.SYNTAX_ERROR
                        .error("option \"%s\" not recognized", option.name())
                        .withHint("Parquet and JSON take " + String.join(", ", new TreeSet<>(OPTIONS)) + ".");
            }
            List<String> columns = option.columns();
            String value = option.value();
            Sql name = Sql.word(option.name());
            if (columns != null) {
                return Sql.of("$1 ($2)", name, Sql.names(columns));
            }
            if (value == null) {
                return name;
            }
            return Sql.of("$1 $2", name, value.matches("\\d+|true|false") ? Sql.word(value) : Sql.literal(value));
        }
    }

    /** Without FORMAT, a name that ends in .parquet or .json decides. Anything else is text, as in PostgreSQL. */
    static FileFormat of(String path, List<CopyOption> options, boolean from) {
        List<String> named = options.stream()
                .filter(option -> option.name().equals("format"))
                .map(option -> Lexer.fold(String.valueOf(option.value())))
                .toList();
        String name = Lexer.fold(path).replaceFirst("\\.gz$", "");
        String format = named.isEmpty() ? name.substring(name.lastIndexOf('.') + 1) : String.join(",", named);
        if (!Set.of("parquet", "json", "jsonl", "ndjson").contains(format)) {
            return new OfPostgres(CopyOptions.of(options, from));
        }
        boolean parquet = format.equals("parquet");
        List<CopyOption> others = options.stream()
                .filter(option -> !option.name().equals("format"))
                .toList();
        Sql rendered = Sql.join("", others, option -> Sql.of(", $1", OfDuckDb.render(option)));
        return new OfDuckDb(parquet, Sql.of(parquet ? "FORMAT parquet$1" : "FORMAT json$1", rendered));
    }
}
