package io.lakegate.worker.catalog;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.declared.OnCommit;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Namespace;
import io.lakegate.worker.sql.schema.Oids;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A session's temporary tables and views. */
final class TemporaryModel {
    private static final Set<List<String>> EXPLICIT =
            Set.of(List.of("temp"), List.of("pg_temp"), List.of("temp", "main"));

    private static final Namespace EMPTY =
            new Namespace(Oids.TEMPORARY_SCHEMA, Catalog.TEMPORARY_SCHEMA, null, Map.of());

    private record State(SchemaOverlay overlay, Map<String, Declarations> records) {}

    private State state = new State(new SchemaOverlay(EMPTY), new HashMap<>());
    private @Nullable State beforeTransaction;

    /** Returns false if the statement is about something in the lake. */
    boolean accept(ExecutedDdl ddl) {
        if (!concerns(ddl)) {
            return false;
        }
        if (beforeTransaction == null) {
            beforeTransaction = new State(state.overlay().copy(), new HashMap<>(state.records()));
        }
        String name = ddl.name();
        if (name.startsWith(Declarations.TEMPORARY_PREFIX)) {
            String subject = name.substring(Declarations.TEMPORARY_PREFIX.length());
            String sql = ddl.viewSql();
            state.records().compute(subject, (_, _) -> sql == null ? null : Declarations.parse(sql));
            state.overlay().reexamine(subject);
        } else {
            state.overlay().apply(ddl);
            state.overlay().reexamineViews();
        }
        return true;
    }

    /** DuckDB looks among the temporary objects first, also for the schema main. */
    private boolean concerns(ExecutedDdl ddl) {
        List<String> qualifiers = ddl.qualifiers().stream().map(Lexer::fold).toList();
        if (ddl.head().object().equals("schema")) {
            return false;
        }
        if (ddl.head().temporary() || EXPLICIT.contains(qualifiers)) {
            return true;
        }
        return !ddl.is("create")
                && (qualifiers.isEmpty() || qualifiers.equals(List.of("main")))
                && (state.overlay().has(ddl.name()) || ddl.name().startsWith(Declarations.TEMPORARY_PREFIX));
    }

    /** The tables that do not keep their rows past a commit. */
    Map<String, OnCommit> transientTables() {
        Map<String, OnCommit> tables = new HashMap<>();
        state.records().forEach((name, declared) -> {
            if (declared.traits().onCommit() != OnCommit.PRESERVE_ROWS
                    && state.overlay().has(name)) {
                tables.put(name, declared.traits().onCommit());
            }
        });
        return tables;
    }

    boolean anyCommitted() {
        State committed = beforeTransaction == null ? state : beforeTransaction;
        return !committed.overlay().isEmpty();
    }

    void lakeChanged() {
        state.overlay().reexamineViews();
    }

    /** Returns whether anything was undone. */
    boolean transactionEnded(boolean committed) {
        State before = beforeTransaction;
        beforeTransaction = null;
        if (committed || before == null) {
            return false;
        }
        state = before;
        return true;
    }

    Optional<Namespace> namespace(Connection connection) {
        Function<String, Declarations> declared = name -> state.records().getOrDefault(name, Declarations.NONE);
        return state.overlay().isEmpty()
                ? Optional.empty()
                : Optional.of(state.overlay().namespace(connection, Sql.of("temp.main"), declared));
    }
}
