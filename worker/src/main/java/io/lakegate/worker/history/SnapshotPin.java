package io.lakegate.worker.history;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.ErrorKind;
import io.lakegate.worker.sql.command.LakeFunctions;
import io.lakegate.worker.sql.command.StatementHead;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.TokenCursor;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Makes one statement read the lake as of a snapshot, or refuses it.
 *
 * <p>A lake cannot be attached a second time behind DuckDB's lock, so each table gets an AT clause instead. DuckDB
 * passes that clause on to everything inside one of the lake's views, and ignores it on a common table.
 */
public final class SnapshotPin {
    private static final int MAX_VIEW_DEPTH = 32;
    private static final Set<String> READING_VERBS = Set.of("set", "reset", "call", "pragma");
    private static final Set<String> SYSTEM_SCHEMAS = Set.of("system", "pg_catalog", "information_schema");
    private static final Pattern SYSTEM_NAME = Pattern.compile("(?i)(?:duckdb|sqlite|pragma)_.*");

    /** The table functions that read no rows of the lake, or are told which snapshots to read. */
    private static final Pattern TIMELESS = Pattern.compile("range|generate_series|generate_subscripts|unnest|repeat"
            + "|json_each|json_tree|glob|sniff_csv|(?:read|parquet|duckdb|pg)_\\w+"
            + "|(?:ducklake_)?(?:snapshots|table_changes|table_insertions|table_deletions)");

    private final Snapshots snapshots;
    private final long snapshot;
    private final Connection connection;
    private final SessionObjects own;
    private final List<String> searchPath;

    /** The search path includes the schemas that no longer exist. */
    public SnapshotPin(
            Snapshots snapshots, long snapshot, Connection connection, boolean ranDdl, List<String> searchPath) {
        this.snapshots = snapshots;
        this.snapshot = snapshot;
        this.connection = connection;
        this.searchPath = searchPath;
        own = new SessionObjects(connection, ranDdl);
    }

    public String apply(String sql) {
        Source source = Lexer.statement(sql);
        StatementHead head = StatementHead.of(source);
        boolean reads = head.isQuery() || READING_VERBS.contains(head.verb());
        if (LakeFunctions.changeLake(source) || !(reads || changesTemporary(head))) {
            throw writeRefusal(reads ? "this function" : head.verb().toUpperCase(Locale.ROOT), snapshot);
        }
        return pinned(source, 0);
    }

    private boolean changesTemporary(StatementHead head) {
        boolean onRelation = Set.of("", "table", "view", "column", "index").contains(head.object());
        boolean mayExist =
                onRelation && (!head.verb().equals("create") || head.object().equals("index"));
        boolean namesTemp = head.target().size() > 1 && head.target().getFirst().equals("temp");
        return head.temporary() || namesTemp || (mayExist && isTemporary(head.target()));
    }

    public boolean isTemporary(List<String> name) {
        List<String> folded = name.stream().map(Lexer::fold).toList();
        return !name.isEmpty() && own.isTemporary(folded.subList(0, name.size() - 1), name.getLast());
    }

    private String pinned(Source source, int depth) {
        TableEdits edits = new TableEdits(source);
        QueryForm.of(source, StatementHead.of(source)).ifPresent(query -> {
            References found = References.in(query, connection).orElseThrow(() -> unreadable(source));
            checkFunctions(found);
            found.tables().forEach(table -> edit(table, found.mayBeCommonTable(table), edits, depth));
        });
        return edits.finish();
    }

    private SqlException unreadable(Source source) {
        try {
            connection.prepare(Sql.verbatim(source.text())).close();
        } catch (EngineException e) {
            if (e.is(ErrorKind.PARSER)) {
                throw e;
            }
        }
        return cannotPin("this form of statement");
    }

    private void checkFunctions(References found) {
        if (!found.functions.isEmpty()) {
            Set<String> macros = new HashSet<>(snapshots.macros());
            macros.addAll(own.macros(snapshots.alias()));
            found.functions.stream().filter(macros::contains).findFirst().ifPresent(name -> {
                throw cannotPin("the macro " + name);
            });
        }
        for (String name : found.tableFunctions) {
            if (!TIMELESS.matcher(name).matches() || name.equals("read_duckdb")) {
                throw cannotPin("the function " + name);
            }
        }
    }

    private void edit(References.Table table, boolean mayBeCommon, TableEdits edits, int depth) {
        List<String> qualifiers = table.qualifiers();
        if (table.hasOwnPoint() || qualifiers.stream().anyMatch(SYSTEM_SCHEMAS::contains)) {
            return;
        }
        if (LakeViews.isView(table)) {
            edits.inline(table, new LakeViews(snapshots.metadata(), snapshot).query(table.name()));
        } else if (own.isTemporary(qualifiers, table.name())) {
            own.view(table.name()).ifPresent(definition -> {
                if (mayBeCommon || depth == MAX_VIEW_DEPTH) {
                    throw cannotPin("the temporary view \"%s\"".formatted(table.name()));
                }
                edits.inline(table, viewQuery(definition, depth));
            });
        } else if (mayBeCommon) {
            edits.pin(table, Optional.empty(), snapshot);
        } else {
            editLakeTable(table, edits);
        }
    }

    private void editLakeTable(References.Table table, TableEdits edits) {
        List<String> qualifiers = table.qualifiers();
        Sql name = Sql.name(table.name());
        Optional<Sql> then = snapshots
                .find(snapshot, qualifiers.isEmpty() ? searchPath : qualifiers.subList(0, 1), table.name())
                .filter(_ -> qualifiers.size() < 2)
                .map(relation -> Sql.name(List.of(snapshots.alias(), relation.schema(), table.name())));
        if (then.isPresent()) {
            edits.pin(table, then, snapshot);
        } else if (qualifiers.isEmpty() && Lexer.fold(table.name()).startsWith("pg_")) {
            edits.inline(table, Sql.of("FROM system.pg_catalog.$1", name));
        } else if (qualifiers.isEmpty() && SYSTEM_NAME.matcher(table.name()).matches()) {
            edits.inline(table, Sql.of("FROM system.main.$1", name));
        } else if (!qualifiers.isEmpty() && qualifiers.getFirst().equals("delta")) {
            throw cannotPin("the Delta table \"%s\"".formatted(table.name()));
        } else {
            edits.pin(table, Optional.empty(), snapshot);
        }
    }

    /** A temporary view takes no AT clause, so its query takes its place. */
    private Sql viewQuery(String definition, int depth) {
        Source source = Lexer.statement(definition);
        TokenCursor in = new TokenCursor(source, StatementHead.of(source).end());
        int columnsStart = in.peek().start();
        in.skipTo(Set.of("as"));
        String columns = definition.substring(columnsStart, in.next().start());
        Source query = Lexer.statement(definition.substring(in.peek().start()));
        return Sql.of("FROM ($1) AS definition $2", Sql.verbatim(pinned(query, depth + 1)), Sql.verbatim(columns));
    }

    static SqlException cannotPin(String what) {
        return SqlState.FEATURE_NOT_SUPPORTED
                .error(what + " cannot be used while lakegate.snapshot is set")
                .withDetail("It could read data from after the snapshot.")
                .withHint("RESET lakegate.snapshot, and put AT (VERSION => n) after each table.");
    }

    public static SqlException writeRefusal(String what, long snapshot) {
        return SqlState.READ_ONLY_SQL_TRANSACTION
                .error("cannot execute %s while the session reads snapshot %d", what, snapshot)
                .withHint("RESET lakegate.snapshot to change the lake.");
    }
}
