package io.lakegate.worker.transaction;

import static io.lakegate.config.SqlText.identifier;
import static io.lakegate.config.SqlText.literal;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.remedy.CommitChecks;
import io.lakegate.worker.sql.command.Argument;
import io.lakegate.worker.sql.command.LakeFunctions;
import io.lakegate.worker.sql.command.StatementHead;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.schema.Layout;
import io.lakegate.worker.sql.schema.Relation;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * The files that one transaction has given to {@code ducklake_add_data_files}. Until it commits they are the user's.
 *
 * <p>DuckLake takes them for its own, and erases one at once if the transaction deletes all its rows, or drops a table
 * that it has also created or altered (duckdb/ducklake#1258). It also believes the bucket in a file's path, and then
 * looks for the file's rows in another (duckdb/ducklake#1291), and does not check NOT NULL.
 */
public final class AddedFiles {
    private static final Pattern ADDS = Pattern.compile("(?i)ducklake_add_data_files");
    private static final Pattern DEFINES = Pattern.compile("(?i)\\s*(?:CREATE|ALTER|COMMENT)\\b");

    /** One part of a table's partitioning. Only a bucket has a count. */
    private record Key(String column, String buckets) {}

    private final SessionEngine engine;
    private final Supplier<Environment> environment;

    /** Bare names in lower case. */
    private final Set<String> tables = new HashSet<>();

    private boolean toAnyTable;
    private boolean defined;
    private Runnable release = () -> {};

    public AddedFiles(SessionEngine engine, Supplier<Environment> environment) {
        this.engine = engine;
        this.environment = environment;
    }

    /** Takes note of each statement that DuckDB has run in the transaction. */
    void ran(String sql) {
        boolean defines = DEFINES.matcher(sql).lookingAt();
        defined |= defines;
        if (defines && !tables.isEmpty()) {
            Lexer.statements(sql).forEach(this::followRename);
        }
        if (ADDS.matcher(sql).find()) {
            Lexer.statements(sql).forEach(this::noteCalls);
        }
    }

    private void followRename(Source statement) {
        StatementHead head = StatementHead.of(statement);
        TokenCursor in = new TokenCursor(statement);
        in.moveTo(head.end());
        if (head.verb().equals("alter")
                && in.accept("rename", "to")
                && hasFiles(head.target().getLast())) {
            tables.add(Lexer.fold(in.name()));
        }
    }

    private void noteCalls(Source statement) {
        TokenCursor in = new TokenCursor(statement);
        for (int call : LakeFunctions.calls(statement, LakeFunctions.ADDING_FILES)) {
            if (isEmpty()) {
                release = engine.shared().lake().commits().keepEmptiedFiles();
            }
            engine.connection().note(new CommitChecks.AddsFiles());
            in.moveTo(call + 1);
            constant(Argument.list(in).get(1))
                    .ifPresentOrElse(table -> tables.add(Lexer.fold(table)), () -> toAnyTable = true);
        }
    }

    private static Optional<String> constant(Argument argument) {
        TokenCursor in = new TokenCursor(argument.value());
        Token first = in.next();
        return first.kind() == Token.Kind.STRING && in.atEnd() ? Optional.of(first.value()) : Optional.empty();
    }

    private boolean isEmpty() {
        return !toAnyTable && tables.isEmpty();
    }

    private boolean hasFiles(String table) {
        return toAnyTable || tables.contains(Lexer.fold(table));
    }

    /** Before a statement of DuckDB's is bound. */
    void requireKept(String sql) {
        if (isEmpty() || !defined) {
            return;
        }
        Source statement = Lexer.statements(sql).getFirst();
        StatementHead head = StatementHead.of(statement);
        boolean drops = head.verb().equals("drop") || new TokenCursor(statement).at("create", "or", "replace");
        boolean holdsFiles = head.object().equals("schema")
                || (head.object().equals("table") && hasFiles(head.target().getLast()));
        if (drops && holdsFiles) {
            throw new SqlException(
                            SqlState.OBJECT_IN_USE,
                            "cannot drop or rewrite \"%s\" in the transaction that has added files"
                                    .formatted(head.target().getLast()))
                    .withDetail("DuckLake would erase the added files, even if the transaction rolled back.")
                    .withHint("Commit or roll back first.");
        }
    }

    /** After a statement that may have added files. */
    public void checkRows(Source statement) {
        if (isEmpty()) {
            return;
        }
        TokenCursor in = new TokenCursor(statement);
        for (int call : LakeFunctions.calls(statement, LakeFunctions.ADDING_FILES)) {
            in.moveTo(call + 1);
            List<Argument> arguments = Argument.list(in);
            Optional<String> name = constant(arguments.get(1));
            Optional<String> schema = arguments.stream()
                    .filter(argument -> argument.name().equals("schema"))
                    .findFirst()
                    .flatMap(AddedFiles::constant);
            for (Relation table : environment.get().catalog().relations()) {
                if (table.kind() == Relation.Kind.TABLE
                        && table.origin() == Relation.Origin.LAKE
                        && name.map(table.name()::equalsIgnoreCase).orElse(true)
                        && schema.map(table.schema()::equalsIgnoreCase).orElse(true)) {
                    check(table);
                }
            }
        }
    }

    private static List<Key> keys(String clause) {
        TokenCursor in = new TokenCursor(Lexer.statements(clause).getFirst());
        List<Key> keys = new ArrayList<>();
        if (in.accept("set", "partitioned", "by")) {
            for (Argument key : Argument.list(in)) {
                TokenCursor words = new TokenCursor(key.value());
                String first = words.next().value();
                if (!words.accept("(")) {
                    keys.add(new Key(first, ""));
                } else if (first.equalsIgnoreCase("bucket")) {
                    keys.add(new Key(words.peek(2).value(), words.peek().value()));
                } else {
                    keys.add(new Key(words.peek().value(), ""));
                }
            }
        }
        return keys;
    }

    private void check(Relation table) {
        String name = "%s.%s.%s"
                .formatted(
                        identifier(engine.shared().lake().alias()),
                        identifier(table.schema()),
                        identifier(table.name()));
        Layout layout = environment.get().layout(table.oid());
        layout.clauses().forEach(clause -> checkBuckets(table, name, keys(clause)));
        for (Layout.Column column : layout.columns()) {
            // The files' statistics leave only those to read that may have a NULL.
            String nulls = "SELECT 'some' FROM %s WHERE %s IS NULL LIMIT 1".formatted(name, identifier(column.name()));
            if (column.notNull() && !engine.connection().rows(nulls).isEmpty()) {
                throw new SqlException(
                        SqlState.NOT_NULL_VIOLATION,
                        "null value in column \"%s\" of relation \"%s\" violates not-null constraint"
                                .formatted(column.name(), table.name()));
            }
        }
    }

    private void checkBuckets(Relation table, String name, List<Key> keys) {
        List<Key> bucketed =
                keys.stream().filter(key -> !key.buckets().isEmpty()).toList();
        for (Key key : bucketed) {
            // DuckLake files both of a column's values under one key. A table's own columns hide those used below.
            if (keys.stream()
                                    .filter(other -> other.column().equalsIgnoreCase(key.column()))
                                    .count()
                            > 1
                    || table.columns().stream()
                            .anyMatch(
                                    column -> Set.of("filename", "snapshot_id").contains(Lexer.fold(column.name())))) {
                throw misplaced("the buckets of \"%s\" cannot be checked in added files".formatted(table.name()));
            }
            String folder = key.equals(bucketed.getFirst()) ? "/bucket=" : "/bucket_" + key.column() + "=";
            engine.connection()
                    .rows("""
                            SELECT filename FROM %1$s WHERE snapshot_id IS NULL AND contains(filename, %2$s)
                            AND (murmur3_32(%3$s) & 2147483647) %% %4$s IS DISTINCT FROM
                              TRY_CAST(split_part(split_part(filename, %2$s, 2), '/', 1) AS INTEGER) LIMIT 1""".formatted(name, literal(folder), identifier(key.column()), key.buckets()))
                    .forEach(file -> {
                        throw misplaced("file \"%s\" has rows that are not of its bucket".formatted(file.getFirst()));
                    });
        }
    }

    private static SqlException misplaced(String message) {
        return new SqlException(SqlState.CHECK_VIOLATION, message)
                .withHint("Load the rows with INSERT ... SELECT from read_parquet, which puts each in its bucket.");
    }

    /** Once DuckDB's transaction has ended. */
    void clear() {
        release.run();
        release = () -> {};
        tables.clear();
        toAnyTable = false;
        defined = false;
    }
}
