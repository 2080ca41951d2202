package io.lakegate.worker.commit;

import static io.lakegate.config.SqlText.literal;
import static java.util.Objects.requireNonNull;

import io.lakegate.worker.commit.ReadWriteSet.Use;
import io.lakegate.worker.commit.ReadWriteSet.Way;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.history.Snapshots;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.gate.TokenAnalysis;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What has been committed to the lake since a transaction took its snapshot, and whether that concerns it. */
public final class ConcurrentCommits {
    private enum Effect {
        INSERTED,
        DELETED,
        /** The rows are the same, in other files. */
        MOVED,
        DEFINED
    }

    private record Change(RelationName relation, Effect effect) {}

    private record Body(RelationName relation, String sql) {}

    /** These functions are told in a string which table to read. */
    private static final Set<String> READ_ANYTHING = Set.of("query", "query_table");

    private static final String NAMES = """
            SELECT DISTINCT r.id::VARCHAR, s.schema_name, r.name
            FROM (SELECT table_id AS id, schema_id, table_name AS name FROM {catalog}.ducklake_table
                  UNION ALL SELECT view_id, schema_id, view_name FROM {catalog}.ducklake_view
                  UNION ALL SELECT macro_id, schema_id, macro_name FROM {catalog}.ducklake_macro) r
            JOIN {catalog}.ducklake_schema s USING (schema_id) WHERE r.id IN (%s)""";
    private static final String BODIES = """
            SELECT s.schema_name, r.name, r.sql
            FROM (SELECT schema_id, view_name AS name, sql, end_snapshot FROM {catalog}.ducklake_view
                  UNION ALL SELECT schema_id, macro_name, sql, end_snapshot
                  FROM {catalog}.ducklake_macro JOIN {catalog}.ducklake_macro_impl USING (macro_id)) r
            JOIN {catalog}.ducklake_schema s USING (schema_id)
            WHERE s.schema_name <> '_lakegate' AND (r.end_snapshot IS NULL OR r.end_snapshot > %d)""";
    private static final String TEMPORARY_BODIES = """
            SELECT view_name, sql FROM duckdb_views() WHERE database_name = 'temp' AND NOT internal
            UNION ALL SELECT function_name, macro_definition FROM duckdb_functions()
            WHERE database_name = 'temp' AND macro_definition IS NOT NULL""";

    private final Snapshots snapshots;
    private final long since;
    private final Set<Change> changes = new HashSet<>();
    private final Map<String, List<Body>> bodies = new HashMap<>();
    private final Map<String, Set<Effect>> byId = new HashMap<>();
    private final boolean someExpired;
    private final boolean isEmpty;

    /** Those after the first snapshot, up to and including the second. */
    public ConcurrentCommits(Snapshots snapshots, long since, long until) {
        this.snapshots = snapshots;
        this.since = since;
        List<List<String>> commits = since == until ? List.of() : snapshots.ask("""
                SELECT snapshot_id::VARCHAR, coalesce(changes_made, '') FROM {catalog}.ducklake_snapshot_changes
                WHERE snapshot_id > %d AND snapshot_id <= %d ORDER BY snapshot_id""".formatted(since, until));
        isEmpty = commits.isEmpty();
        someExpired = !commits.isEmpty() && Long.parseLong(commits.getLast().getFirst()) - since != commits.size();
        commits.stream().map(List::getLast).distinct().forEach(text -> read(text));
        if (!byId.isEmpty()) {
            for (List<String> row : snapshots.ask(NAMES.formatted(String.join(",", byId.keySet())))) {
                requireNonNull(byId.get(row.get(0))).forEach(effect -> add(row.get(1), row.get(2), effect));
            }
        }
    }

    /** The snapshot of the connection's open transaction. */
    public static long snapshotOf(Connection connection, String alias) {
        String query = "SELECT id::VARCHAR FROM system.main.ducklake_current_snapshot(%s)".formatted(literal(alias));
        return Long.parseLong(
                requireNonNull(connection.quickRows(query).getFirst().getFirst()));
    }

    /** The text is a list such as {@code created_table:"main"."t",inlined_insert:4}. */
    private void read(String text) {
        Lexer.statements(text).stream()
                .map(TokenCursor::new)
                .forEach(in -> in.separated(",", () -> {
                    Effect effect = effectOf(in.name());
                    in.expect(":");
                    if (in.peek().kind() == Token.Kind.NUMBER) {
                        return byId.computeIfAbsent(in.next().value(), _ -> new HashSet<>())
                                .add(effect);
                    }
                    List<String> name = in.qualifiedName();
                    return name.size() == 2 && add(name.getFirst(), name.getLast(), effect);
                }));
    }

    private boolean add(String schema, String name, Effect effect) {
        return changes.add(new Change(new RelationName(schema, name), effect));
    }

    private static Effect effectOf(String change) {
        return switch (change) {
            case "inserted_into_table", "inlined_insert" -> Effect.INSERTED;
            case "deleted_from_table", "inlined_delete" -> Effect.DELETED;
            case "compacted_table", "merge_adjacent", "rewrite_delete", "flushed_inlined", "inline_flush" ->
                Effect.MOVED;
            default -> Effect.DEFINED;
        };
    }

    public boolean isEmpty() {
        return isEmpty;
    }

    /** Whether every table and view is as it was. */
    public boolean changedNothing() {
        return !someExpired && changes.stream().allMatch(change -> change.effect() == Effect.MOVED);
    }

    /** Learns what the views and macros read, for {@link #changedUnder}. */
    public void followViews(Connection session, boolean temporaryToo) {
        List<Body> all = new ArrayList<>();
        snapshots
                .ask(BODIES.formatted(since))
                .forEach(row -> all.add(new Body(new RelationName(row.get(0), row.get(1)), row.get(2))));
        if (temporaryToo) {
            session.rows(TEMPORARY_BODIES)
                    .forEach(row -> all.add(
                            new Body(RelationName.temporary(requireNonNull(row.get(0))), requireNonNull(row.get(1)))));
        }
        all.forEach(body -> bodies.computeIfAbsent(Lexer.fold(body.relation().name()), _ -> new ArrayList<>())
                .add(body));
    }

    /** A table or view that the transaction has used and that is no longer the same. Appends do not mind each other. */
    public Optional<String> changedUnder(ReadWriteSet readWriteSet) {
        Set<Use> seen = new HashSet<>(readWriteSet.uses());
        Deque<Use> pending = new ArrayDeque<>(seen);
        while (!pending.isEmpty()) {
            Use use = pending.pop();
            String name = use.relation().name();
            boolean anything = use.way() == Way.CALLS ? READ_ANYTHING.contains(name) : someExpired;
            Set<Effect> harmful = switch (use.way()) {
                case CALLS -> Set.of(Effect.DEFINED);
                case APPENDS -> Set.of(Effect.DELETED, Effect.DEFINED);
                case READS, DELETES, DROPS -> Set.of(Effect.INSERTED, Effect.DELETED, Effect.DEFINED);
            };
            if (anything || has(use, harmful)) {
                return Optional.of(name);
            }
            for (Body body : bodies.getOrDefault(Lexer.fold(name), List.of())) {
                if (use.relation().mayBe(body.relation())) {
                    ReadWriteSet.usesOf(TokenAnalysis.ofBody(body.sql(), snapshots.alias())).stream()
                            .filter(seen::add)
                            .forEach(pending::add);
                }
            }
        }
        return Optional.empty();
    }

    /**
     * A table on which the transaction has a conflict that DuckLake would let pass. It compares a delete kept in the
     * catalog neither with one kept in a file nor with a merge of files, and misses two deletes that extend the same
     * file, so that rows come back or double. It also lets a table be copied and dropped while another writes to it.
     */
    public Optional<String> conflictWith(ReadWriteSet readWriteSet) {
        Set<Use> uses = changes.isEmpty() ? Set.of() : readWriteSet.uses();
        return uses.stream()
                .filter(use -> switch (use.way()) {
                    case DELETES -> has(use, Set.of(Effect.DELETED, Effect.MOVED));
                    case DROPS ->
                        uses.contains(new Use(use.relation(), Way.READS))
                                && has(use, Set.of(Effect.INSERTED, Effect.DELETED));
                    case READS, APPENDS, CALLS -> false;
                })
                .map(use -> use.relation().name())
                .findFirst();
    }

    /** Whether the rows or the definition of the table or view with this id have changed. */
    public boolean changed(long id) {
        return someExpired
                || byId.getOrDefault(Long.toString(id), Set.of()).stream().anyMatch(effect -> effect != Effect.MOVED);
    }

    private boolean has(Use use, Set<Effect> effects) {
        return changes.stream()
                .anyMatch(change ->
                        effects.contains(change.effect()) && use.relation().mayBe(change.relation()));
    }
}
