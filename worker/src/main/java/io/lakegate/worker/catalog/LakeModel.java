package io.lakegate.worker.catalog;

import static io.lakegate.worker.sql.fragment.Sql.number;
import static java.util.Comparator.comparingLong;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.catalog.LakeRows.Entry;
import io.lakegate.worker.catalog.LakeRows.Kind;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.SnapshotHooks.Snapshot;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.lake.LakeHead;
import io.lakegate.worker.remedy.RoundedFilters;
import io.lakegate.worker.remedy.WidenedColumns;
import io.lakegate.worker.sql.declared.Access;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.gate.UnsafeDefinitions;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.schema.AccessRecords;
import io.lakegate.worker.sql.schema.ExternallyRenamed;
import io.lakegate.worker.sql.schema.Lazy;
import io.lakegate.worker.sql.schema.Namespace;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Schemas;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The lake's committed schemas, tables and views at one schema version. */
final class LakeModel {
    private static final Logger LOG = LoggerFactory.getLogger(LakeModel.class);

    /** Binding the view that stands for each sequence would find the same. */
    private static final List<StoredColumn> SEQUENCE_COLUMNS = List.of(
            new StoredColumn(1, "last_value", StoredTypes.ofLake("int64", List.of()), false, null, null),
            new StoredColumn(2, "log_cnt", StoredTypes.ofLake("int64", List.of()), false, null, null),
            new StoredColumn(3, "is_called", StoredTypes.ofLake("boolean", List.of()), false, null, null));

    /** A relation, and all that it was made from. */
    private record Built(List<Entry> rows, @Nullable Entry record, Relation relation, Lazy<Set<BaseType>> widened) {}

    private record Combined(List<Namespace> delta, Schemas schemas) {}

    final boolean hasRecordSchema;

    private final Lake lake;
    private final LakeRows rows;
    private final Map<String, Entry> records = new HashMap<>();
    private final Map<Long, Built> built = new HashMap<>();
    private final Map<Long, Namespace> namespaces = new TreeMap<>();
    private final RecordHistory history;
    private final Lazy<UnsafeDefinitions> unsafe;

    /** For each record that fits no relation by its name, the id of the renamed table that it belongs to. */
    private final Map<Entry, Optional<Long>> strays = new HashMap<>();

    private final Map<Long, Entry> displaced = new HashMap<>();
    private final Lazy<AccessRecords> accessRecords = new Lazy<>(this::accessRecords);
    private volatile @Nullable Combined combined;

    /** Tables that have not changed since the other model are taken from it. */
    LakeModel(Lake lake, LakeRows rows, Lazy<UnsafeDefinitions> unsafe, @Nullable LakeModel other) {
        this.unsafe = unsafe;
        history = new RecordHistory(lake.metadata());
        this.lake = lake;
        this.rows = rows;
        Map<Long, Entry> heads = new HashMap<>();
        rows.objects().forEach((id, parts) -> head(parts).ifPresent(head -> heads.put(id, head)));
        hasRecordSchema = heads.values().stream()
                .anyMatch(head -> head.kind() == Kind.SCHEMA && head.name().equals(Declarations.SCHEMA));
        for (Entry head : heads.values()) {
            Entry schema = heads.get(head.parent());
            if (head.kind() == Kind.VIEW && schema != null && schema.name().equals(Declarations.SCHEMA)) {
                records.put(head.name(), head);
            }
        }
        heads.forEach((id, head) -> {
            if (head.kind() == Kind.SCHEMA && !head.name().equals(Declarations.SCHEMA)) {
                namespaces.put(id, namespace(id, head));
            }
        });
        findDisplaced(heads.values(), other == null ? Map.of() : other.strays);
        heads.forEach((id, head) -> {
            Namespace namespace = head.kind() == Kind.SCHEMA ? null : namespaces.get(head.parent());
            if (namespace != null) {
                Built relation = build(id, head, namespace, other == null ? null : other.built.get(id));
                built.put(id, relation);
                namespace.relations().put(head.name(), relation.relation());
            }
        });
    }

    private void findDisplaced(Collection<Entry> heads, Map<Entry, Optional<Long>> known) {
        Map<String, Entry> unclaimed = new HashMap<>(records);
        unclaimed.keySet().removeIf(AccessRecords::includes);
        Map<Long, String> schemas = new HashMap<>();
        namespaces.forEach((id, namespace) -> schemas.put(id, namespace.name()));
        schemas.values().forEach(schema -> unclaimed.remove(Declarations.viewName(schema)));
        for (Entry head : heads) {
            String schema = head.kind() == Kind.SCHEMA ? null : schemas.get(head.parent());
            if (schema != null) {
                unclaimed.computeIfPresent(
                        Declarations.viewName(schema, head.name()),
                        (name, record) -> recordFor(head, name) == null ? record : null);
            }
        }
        List<Entry> unknown = new ArrayList<>(unclaimed.values());
        unknown.stream().filter(known::containsKey).forEach(record -> strays.put(record, known.get(record)));
        unknown.removeIf(known::containsKey);
        strays.putAll(history.subjects(unknown, schemas));
        strays.forEach((record, table) ->
                table.ifPresent(id -> displaced.merge(id, record, BinaryOperator.maxBy(comparingLong(Entry::born)))));
    }

    private AccessRecords accessRecords() {
        Map<String, Supplier<Access>> own = new HashMap<>();
        records.forEach((name, record) -> {
            if (AccessRecords.includes(name)) {
                own.put(name, new Lazy<>(() -> parsed(record).access()));
            }
        });
        boolean hasPolicies = records.values().stream().map(Entry::text).anyMatch(Declarations::mayHaveRowSecurity);
        return new AccessRecords(own, Set.of(), hasPolicies);
    }

    UnsafeDefinitions unsafe() {
        return unsafe.get();
    }

    LakeRows rows() {
        return rows;
    }

    /** With the system's namespaces and these. */
    @SuppressWarnings("ReferenceEquality") // The list is replaced only when a Delta table has changed.
    Schemas schemas(List<Namespace> delta) {
        Combined known = combined;
        if (known == null || known.delta() != delta) {
            List<Namespace> all = new ArrayList<>(SystemRelations.SCHEMAS.namespaces());
            all.addAll(delta);
            Set<String> taken = new HashSet<>();
            all.forEach(namespace -> taken.add(namespace.name()));
            namespaces.values().stream()
                    .filter(namespace -> !taken.contains(namespace.name()))
                    .forEach(all::add);
            known = new Combined(delta, new Schemas(all, accessRecords.get()));
            combined = known;
        }
        return known.schemas();
    }

    /** What is declared of the relation that has this name. */
    Declarations declarations(String schema, String name) {
        return namespaces.values().stream()
                .filter(namespace -> namespace.name().equals(schema))
                .findFirst()
                .map(namespace -> namespace.relations().get(name))
                .map(Relation::declared)
                .orElse(Declarations.NONE);
    }

    private static Declarations parsed(@Nullable Entry record) {
        return record == null ? Declarations.NONE : Declarations.parse(record.text());
    }

    private static Optional<Entry> head(List<Entry> parts) {
        return parts.stream()
                .filter(row -> row.kind() != Kind.COLUMN && row.kind() != Kind.COMMENT)
                .findFirst();
    }

    private @Nullable Entry recordFor(Entry head, String name) {
        Entry record = records.get(name);
        return record == null || record.born() < head.born() ? null : record;
    }

    private Namespace namespace(long id, Entry head) {
        Declarations declared = parsed(recordFor(head, Declarations.viewName(head.name())));
        String comment = declared.comment();
        boolean isPublic = head.name().equals("public");
        return new Namespace(
                isPublic ? Oids.PUBLIC : Oids.ofLake(id),
                head.name(),
                comment == null && isPublic ? "standard public schema" : comment,
                declared.access(),
                new HashMap<>());
    }

    @SuppressWarnings("ReferenceEquality") // Unchanged rows are shared between versions.
    private Built build(long id, Entry head, Namespace namespace, @Nullable Built before) {
        List<Entry> parts = rows.objects().getOrDefault(id, List.of());
        Entry own = recordFor(head, Declarations.viewName(namespace.name(), head.name()));
        Entry record = own != null ? own : displaced.get(id);
        boolean isView = head.kind() == Kind.VIEW;
        // A view's columns follow those of what it reads, so they are found again.
        if (!isView && before != null && before.rows() == parts && before.record() == record) {
            return before;
        }
        if (columns(parts).anyMatch(row -> row.text().startsWith("float"))) {
            lake.fileBounds().noteFloats(id);
        }
        Supplier<Relation.Content> content =
                isView ? view(namespace.name(), head, record) : table(history, id, parts, record);
        boolean mayChangeKind = record != null && Declarations.mayChangeKind(record.text());
        Relation relation = new Relation(
                Oids.ofLake(id),
                namespace.oid(),
                namespace.name(),
                head.name(),
                Relation.Kind.of(isView, mayChangeKind ? parsed(record) : Declarations.NONE),
                Relation.Origin.LAKE,
                comment(parts, 0),
                own == null && record != null ? new ExternallyRenamed(record.name(), content) : content);
        return new Built(parts, record, relation, widened(id, head, parts));
    }

    private Lazy<Set<BaseType>> widened(long table, Entry head, List<Entry> parts) {
        List<Long> births = columns(parts).map(Entry::born).toList();
        boolean hasChanged = births.stream().anyMatch(born -> born != head.born());
        long version = births.stream().reduce(head.born(), Math::max);
        RoundedFilters filters = lake.roundedFilters();
        RecordHistory past = history;
        filters.note(table, version, hasChanged);
        return new Lazy<>(() -> {
            Set<BaseType> types = hasChanged ? past.widenedTypes(table) : Set.of();
            filters.note(table, version, !types.isEmpty());
            return types;
        });
    }

    /** See {@link WidenedColumns}. */
    Set<BaseType> widenedTypes(long table) {
        Built found = built.get(table);
        return found == null ? Set.of() : found.widened().get();
    }

    private static Stream<Entry> columns(List<Entry> parts) {
        return parts.stream().filter(row -> row.kind() == Kind.COLUMN);
    }

    private static @Nullable String comment(List<Entry> parts, long part) {
        for (Entry row : parts) {
            if (row.kind() == Kind.COMMENT && row.part() == part && !row.text().isEmpty()) {
                return row.text();
            }
        }
        return null;
    }

    /** Static, so that a relation that is taken into later models does not keep this one alive. */
    private static Lazy<Relation.Content> table(
            RecordHistory history, long id, List<Entry> parts, @Nullable Entry record) {
        return new Lazy<>(() -> {
            List<Entry> top = columns(parts).filter(row -> row.parent() == 0).toList();
            return table(parts, record == null ? Declarations.NONE : history.follow(id, record, top));
        });
    }

    private static Relation.Content table(List<Entry> parts, Declarations declared) {
        Map<Long, List<Entry>> byParent =
                columns(parts).sorted(comparingLong(Entry::place)).collect(Collectors.groupingBy(Entry::parent));
        List<Entry> comments =
                parts.stream().filter(row -> row.kind() == Kind.COMMENT).toList();
        List<Entry> nested = columns(parts).filter(row -> row.parent() != 0).toList();
        List<StoredColumn> columns = new ArrayList<>();
        int number = 0;
        for (Entry row : byParent.getOrDefault(0L, List.of())) {
            // Ids are not used again, so a dropped column leaves a gap, as in PostgreSQL. Nested columns have ids too.
            long before =
                    nested.stream().filter(inner -> inner.part() < row.part()).count();
            number = Math.max(number + 1, (int) (row.part() - before));
            String defaultSql = row.defaultSql().isEmpty() ? null : row.defaultSql();
            String comment = comment(comments, row.part());
            DuckType type = typeOf(row, byParent);
            columns.add(new StoredColumn(number, row.name(), type, row.notNull(), defaultSql, comment));
        }
        return RelationContents.of(columns, null, declared);
    }

    private static DuckType typeOf(Entry column, Map<Long, List<Entry>> byParent) {
        List<DuckType.Field> children = byParent.getOrDefault(column.part(), List.of()).stream()
                .map(child -> new DuckType.Field(child.name(), typeOf(child, byParent)))
                .toList();
        return StoredTypes.ofLake(column.text(), children);
    }

    private Relation.Unbound view(String schema, Entry head, @Nullable Entry record) {
        Supplier<List<StoredColumn>> columns = viewColumns(lake, unsafe, rows.snapshot(), schema, head.name());
        String alias = Sql.name(lake.alias()).text();
        Lazy<Declarations> declared = new Lazy<>(() -> parsed(record));
        Lazy<Relation.Content> content = new Lazy<>(() -> {
            String query = head.text().replace("{DUCKLAKE_CATALOG}", alias);
            return RelationContents.ofView(
                    declared.get().sequence() == null ? columns : () -> SEQUENCE_COLUMNS, query, declared.get());
        });
        return new Relation.Unbound(content, declared);
    }

    private static Supplier<List<StoredColumn>> viewColumns(
            Lake lake, Lazy<UnsafeDefinitions> unsafe, long snapshot, String schema, String view) {
        return () -> {
            if (unsafe.get().forbidBinding(Lexer.fold(view))) {
                return List.of();
            }
            Sql name = Sql.name(List.of(lake.alias(), schema, view));
            Snapshot head = lake.head().atLeast(snapshot);
            if (lake.snapshotHooks().isPresent() && lake.head().isSame(LakeHead.DEFINITIONS, snapshot, head.id())) {
                return described(lake, name, head);
            }
            // The snapshot may have expired since, and a view over a Delta table takes no AT clause.
            List<StoredColumn> columns = described(lake, Sql.of("$1 AT (VERSION => $2)", name, number(snapshot)));
            return columns.isEmpty() ? described(lake, name) : columns;
        };
    }

    /** Uses a connection of its own. A relation that cannot be bound has no columns, and harms no other. */
    static List<StoredColumn> described(Lake lake, Sql relation) {
        return described(lake, relation, null);
    }

    /** With a snapshot, the catalog is not asked for one. */
    private static List<StoredColumn> described(Lake lake, Sql relation, @Nullable Snapshot snapshot) {
        try (Connection connection = lake.database().connect()) {
            lake.snapshotHooks().ifPresent(hooks -> hooks.give(connection, snapshot));
            try {
                return StoredColumn.described(connection, relation);
            } finally {
                lake.snapshotHooks().ifPresent(hooks -> hooks.give(connection, null));
            }
        } catch (EngineException e) {
            LOG.debug("Cannot find the columns of {}", relation.text(), e);
            return List.of();
        }
    }
}
