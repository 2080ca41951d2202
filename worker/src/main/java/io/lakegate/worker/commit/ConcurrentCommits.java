package io.lakegate.worker.commit;

import static java.util.Objects.requireNonNull;

import io.lakegate.worker.commit.ReadWriteSet.Use;
import io.lakegate.worker.commit.ReadWriteSet.Way;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.lake.Metadata;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.gate.StoredBodies;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.schema.Lazy;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What has been committed to the lake since a transaction took its snapshot, and whether that concerns it. */
public final class ConcurrentCommits {
    public enum Effect {
        INSERTED,
        DELETED,
        /** The rows are the same, in other files. */
        MOVED,
        DEFINED
    }

    /** A schema itself has the empty name. */
    private record Change(RelationName relation, Effect effect) {}

    /** These functions are told in a string which table to read. */
    public static final Set<String> READ_ANYTHING = Set.of("query", "query_table");

    /** A name that a table had lost before these commits may be another's now. */
    private static final String NAMES = """
            SELECT DISTINCT r.id, s.schema_name, r.name
            FROM (SELECT table_id AS id, schema_id, table_name AS name, end_snapshot FROM {table}
                  UNION ALL SELECT view_id, schema_id, view_name, end_snapshot FROM {view}
                  UNION ALL SELECT macro_id, schema_id, macro_name, end_snapshot FROM {macro}
                  UNION ALL SELECT schema_id, schema_id, '', end_snapshot FROM {schema}) r
            JOIN {schema} s USING (schema_id) WHERE r.id IN ($1) AND (r.end_snapshot IS NULL OR r.end_snapshot > $2)""";

    private static final String BODIES = """
            SELECT s.schema_name, r.name, r.sql
            FROM (SELECT schema_id, view_name AS name, sql, end_snapshot FROM {view}
                  UNION ALL SELECT schema_id, macro_name, sql, end_snapshot
                  FROM {macro} JOIN {macro_impl} USING (macro_id)) r
            JOIN {schema} s USING (schema_id)
            WHERE s.schema_name <> '_lakegate' AND (r.end_snapshot IS NULL OR r.end_snapshot > $1)""";
    private static final String TEMPORARY_BODIES = """
            SELECT view_name, sql FROM duckdb_views() WHERE database_name = 'temp' AND NOT internal
            UNION ALL SELECT function_name, macro_definition FROM duckdb_functions()
            WHERE database_name = 'temp' AND macro_definition IS NOT NULL""";

    /** @param named the relations that were created, for which DuckLake lists no id */
    private record Listed(List<Row> commits, boolean someExpired, Map<Long, Set<Effect>> byId, Set<Change> named) {}

    private final Metadata metadata;
    private final long since;
    private final long until;
    private final StoredBodies bodies;
    private final Lazy<Listed> listed = new Lazy<>(this::list);
    private final Lazy<Set<Change>> changes = new Lazy<>(this::name);

    /** Those after the first snapshot, up to and including the second. The catalog is asked only when they are needed. */
    public ConcurrentCommits(Metadata metadata, long since, long until) {
        this.metadata = metadata;
        this.since = since;
        this.until = until;
        bodies = new StoredBodies(metadata.alias());
    }

    boolean spans(long first, long last) {
        return since == first && until == last;
    }

    private Listed list() {
        List<Row> commits = since == until ? List.of() : metadata.query("""
                SELECT snapshot_id, changes_made FROM {snapshot_changes}
                WHERE snapshot_id > $1 AND snapshot_id <= $2 ORDER BY snapshot_id""", Sql.number(since), Sql.number(until));
        boolean someExpired = !commits.isEmpty() && commits.getLast().number(0) - since != commits.size();
        Listed all = new Listed(commits, someExpired, new HashMap<>(), new HashSet<>());
        commits.stream().map(commit -> commit.text(1)).distinct().forEach(text -> read(text, all));
        return all;
    }

    private Set<Change> name() {
        Map<Long, Set<Effect>> byId = listed.get().byId();
        Set<Change> all = new HashSet<>(listed.get().named());
        if (!byId.isEmpty()) {
            for (Row row : metadata.query(NAMES, Sql.list(byId.keySet(), Sql::number), Sql.number(since))) {
                requireNonNull(byId.get(row.number(0)))
                        .forEach(effect -> all.add(new Change(new RelationName(row.text(1), row.text(2)), effect)));
            }
        }
        return all;
    }

    /** The text is a list such as {@code created_table:"main"."t",inlined_insert:4}. */
    private static void read(String text, Listed into) {
        Lexer.statements(text).stream()
                .map(TokenCursor::new)
                .forEach(in -> in.separated(",", () -> {
                    Effect effect = effectOf(in.name());
                    in.expect(":");
                    if (in.peek().kind() == Token.Kind.NUMBER) {
                        return into.byId()
                                .computeIfAbsent(Long.valueOf(in.next().value()), _ -> new HashSet<>())
                                .add(effect);
                    }
                    List<String> name = in.qualifiedName();
                    return into.named()
                            .add(new Change(
                                    new RelationName(name.getFirst(), name.size() == 2 ? name.getLast() : ""), effect));
                }));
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

    boolean isEmpty() {
        return listed.get().commits().isEmpty();
    }

    /** Whether every table and view is as it was. */
    public boolean changedNothing() {
        return listed.get().named().isEmpty()
                && !someExpired()
                && listed.get().byId().keySet().stream().noneMatch(this::changed);
    }

    /** Learns what the views and macros read, for {@link #changedUnder}. */
    public void followViews(Connection session, boolean temporaryToo) {
        followStoredViews();
        if (temporaryToo) {
            session.query(TEMPORARY_BODIES)
                    .forEach(row -> bodies.add(RelationName.temporary(row.text(0)), row.text(1)));
        }
    }

    /** A table or view that the transaction has used and that is no longer the same. Appends do not mind each other. */
    public Optional<String> changedUnder(ReadWriteSet readWriteSet) {
        List<Use> uses = new ArrayList<>(readWriteSet.uses());
        bodies.reachedFrom(uses.stream().map(Use::relation).toList())
                .forEach(body -> uses.addAll(ReadWriteSet.usesOf(body)));
        return uses.stream()
                .filter(use -> switch (use.way()) {
                    case CALLS -> READ_ANYTHING.contains(use.relation().name()) || has(use, Set.of(Effect.DEFINED));
                    case APPENDS -> someExpired() || has(use, Set.of(Effect.DEFINED));
                    case READS, DELETES, DROPS, REDEFINES ->
                        someExpired() || has(use, Set.of(Effect.INSERTED, Effect.DELETED, Effect.DEFINED));
                })
                .map(use -> use.relation().name())
                .findFirst();
    }

    /**
     * A table on which the transaction has a conflict that DuckLake would let pass. It compares a delete kept in the
     * catalog neither with one kept in a file nor with a merge of files, and misses two deletes that extend the same
     * file, so that rows come back or double. It also lets a table be copied and dropped while another writes to it.
     */
    Optional<String> conflictWith(ReadWriteSet readWriteSet) {
        return readWriteSet.uses().stream()
                .filter(use -> switch (use.way()) {
                    case DELETES -> has(use, Set.of(Effect.DELETED, Effect.MOVED));
                    case DROPS ->
                        has(use, Set.of(Effect.INSERTED, Effect.DELETED)) && hasRead(readWriteSet, use.relation());
                    case READS, APPENDS, REDEFINES, CALLS -> false;
                })
                .map(use -> use.relation().name())
                .findFirst();
    }

    private boolean hasRead(ReadWriteSet readWriteSet, RelationName table) {
        followStoredViews();
        List<RelationName> read = readWriteSet.uses().stream()
                .filter(use -> use.way() == Way.READS || use.way() == Way.CALLS)
                .map(Use::relation)
                .toList();
        Stream<RelationName> underViews =
                bodies.reachedFrom(read).stream().flatMap(body -> body.reads().keySet().stream());
        return Stream.concat(read.stream(), underViews).anyMatch(name -> name.mayBe(table));
    }

    private void followStoredViews() {
        metadata.query(BODIES, Sql.number(since))
                .forEach(row -> bodies.add(new RelationName(row.text(0), row.text(1)), row.text(2)));
    }

    /** Whether the rows or the definition of the table or view with this id have changed. */
    public boolean changed(long id) {
        return has(id, Effect.INSERTED, Effect.DELETED, Effect.DEFINED);
    }

    /** The table as the last of them has left it. There must be one. */
    public Sql after(Sql table, Sql alias) {
        return Sql.of(
                "$1 AS $2 AT (VERSION => $3)",
                table,
                alias,
                Sql.number(listed.get().commits().getLast().number(0)));
    }

    /**
     * A condition on a row of {@link #after}: whether one of them has inserted or updated it. A rewrite of files stamps the rows
     * that it moves with its own snapshot, so those are looked up as they were before it.
     */
    public Sql wroteRow(Relation table, Sql name) {
        String rewrite = ",rewrite_delete:" + Oids.lakeId(table.oid()) + ",";
        List<Long> rewrites = listed.get().commits().stream()
                .filter(commit -> ("," + commit.text(1) + ",").contains(rewrite))
                .map(commit -> commit.number(0))
                .toList();
        Sql newer = Sql.of("snapshot_id > $1", Sql.number(since));
        if (rewrites.isEmpty()) {
            return newer;
        }
        Sql written = Sql.of("$1 AND snapshot_id NOT IN ($2)", newer, Sql.list(rewrites, Sql::number));
        Sql earlier = Sql.join(
                " UNION ALL ",
                rewrites,
                id -> Sql.of("SELECT rowid FROM $1 AT (VERSION => $2) WHERE $3", name, Sql.number(id - 1), written));
        return Sql.of("($1 OR ($2 AND rowid IN ($3)))", written, newer, earlier);
    }

    /** Whether one of them may have had one of these effects on a table of the lake. */
    public boolean had(Relation table, Effect... effects) {
        return !Oids.isOfSession(table.oid()) && has(Oids.lakeId(table.oid()), effects);
    }

    private boolean has(long id, Effect... effects) {
        return someExpired() || !Collections.disjoint(listed.get().byId().getOrDefault(id, Set.of()), List.of(effects));
    }

    private boolean someExpired() {
        return listed.get().someExpired();
    }

    /** Whether what a transaction has written in DuckDB is as good after these commits as before. In doubt it is not. */
    boolean leaveAlone(ReadWriteSet readWriteSet) {
        if (!readWriteSet.hasWrites() || isEmpty()) {
            return true;
        }
        if (someExpired() || conflictWith(readWriteSet).isPresent()) {
            return false;
        }
        boolean anyDefined = !listed.get().named().isEmpty()
                || listed.get().byId().values().stream().anyMatch(effects -> effects.contains(Effect.DEFINED));
        return !anyDefined
                || changes.get().stream()
                        .filter(change -> change.effect() == Effect.DEFINED)
                        .map(Change::relation)
                        .noneMatch(readWriteSet::isAffectedBy);
    }

    private boolean has(Use use, Set<Effect> effects) {
        return changes.get().stream()
                .anyMatch(change ->
                        effects.contains(change.effect()) && use.relation().mayBe(change.relation()));
    }
}
