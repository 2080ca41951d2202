package io.lakegate.worker.sql.command;

import io.lakegate.protocol.copy.CopyOptions;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.plpgsql.Step;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A statement, sorted by who carries it out. */
public sealed interface Command {
    /** A statement for DuckDB. */
    record Engine(Source source, StatementKind kind) implements Command {
        public boolean returnsRows() {
            return switch (kind) {
                case SELECT, WRITING_SELECT, MAINTENANCE -> true;
                case INSERT, UPDATE, DELETE, MERGE -> new TokenCursor(source).skipTo(java.util.Set.of("returning"));
                default -> kind.isExplain();
            };
        }

        /** Whether DuckDB's parser may turn it into several statements. */
        public boolean mayExpand() {
            return source.tokens().stream().noneMatch(token -> token.is(";"))
                    && (kind == StatementKind.ALTER_TABLE
                            || source.tokens().stream().anyMatch(token -> token.is("pivot")));
        }

        /** Whether it sets or defines something that only the session's own connection to DuckDB will have. */
        public boolean definesPrivateState() {
            return switch (kind) {
                case SET -> true;
                case CREATE_MACRO, CREATE_FUNCTION, CREATE_TYPE ->
                    StatementHead.of(source).temporary();
                default -> false;
            };
        }
    }

    record CopyIn(CopyTable table, CopyOptions options) implements Command {}

    record CopyOut(Engine query, @Nullable CopyTable table, CopyOptions options) implements Command {}

    record CopyFromFile(CopyTable table, String path, FileFormat format) implements Command {}

    record CopyToFile(Engine query, @Nullable CopyTable table, String path, FileFormat format) implements Command {}

    /** CALL of a procedure in the schema lakegate. */
    record Call(String procedure, List<Argument> arguments) implements Command {}

    /** The modes are values for the settings transaction_isolation, transaction_read_only and so on. */
    record Begin(String tag, Map<String, String> modes) implements Command {}

    record Commit(boolean chain) implements Command {}

    record Rollback(boolean chain) implements Command {}

    record Savepoint(String name) implements Command {}

    record Release(String name) implements Command {}

    record RollbackTo(String name) implements Command {}

    record Lock(List<List<String>> tables, String mode, boolean waits) implements Command {}

    /** No names means all. */
    record SetConstraints(List<List<String>> names, boolean deferred) implements Command {}

    record Declare(String name, boolean binary, boolean scrolls, boolean hold, Engine query) implements Command {}

    /** FETCH or MOVE. The greatest count stands for ALL. */
    record Fetch(String cursor, Direction direction, long count, boolean moves) implements Command {}

    /** A null name means all. */
    record Close(@Nullable String cursor) implements Command {}

    record Prepare(String name, List<Argument> types, Engine statement) implements Command {}

    /** The two texts are the rest of an EXPLAIN or CREATE TABLE AS, and otherwise empty. */
    record Execute(String name, List<Argument> arguments, String before, String after) implements Command {}

    record Do(Step.Scope block) implements Command {}
    /** A statement that has nothing to do in a lake, with any notices that say so. */
    record Skipped(String tag, List<String> notices) implements Command {}

    /** SET TRANSACTION, or with {@code asDefault} SET SESSION CHARACTERISTICS. */
    record SetModes(Map<String, String> modes, boolean asDefault) implements Command {}

    record SetSnapshot(String id) implements Command {}

    /** SET or RESET. No values means the default. */
    record Set(String tag, String name, List<String> values, boolean local) implements Command {}

    record ResetAll() implements Command {}

    /** A null name means all. */
    record Show(@Nullable String name) implements Command {}

    /** A null name means all. */
    record Deallocate(@Nullable String name) implements Command {}

    record Discard(Discarded what) implements Command {}

    record Empty() implements Command {}

    enum Direction {
        FORWARD,
        BACKWARD,
        ABSOLUTE,
        RELATIVE
    }

    enum Discarded {
        ALL,
        PLANS,
        SEQUENCES,
        TEMP
    }

    /** Whether a failed transaction accepts it. */
    default boolean endsTransaction() {
        return this instanceof Commit
                || this instanceof Rollback
                || this instanceof RollbackTo
                || this instanceof Empty;
    }
}
