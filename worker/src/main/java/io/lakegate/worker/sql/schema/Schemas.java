package io.lakegate.worker.sql.schema;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.toMap;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One state of all the namespaces. Sessions that see the same state share it, and what has been worked out from it. */
public final class Schemas {
    private final List<Namespace> namespaces;
    private final AccessRecords records;
    private final Map<String, Namespace> byName = new HashMap<>();
    private final Map<Object, Lazy<Object>> derived = new ConcurrentHashMap<>();
    private final Lazy<List<Relation>> relations = new Lazy<>(() -> members()
            .filter(relation -> relation.kind() != Relation.Kind.TYPE)
            .sorted(comparingLong(Relation::oid))
            .toList());
    private final Lazy<Map<Long, Relation>> byOid =
            new Lazy<>(() -> relations().stream().collect(toMap(Relation::oid, each -> each, (_, later) -> later)));
    private final Lazy<ConstraintList> constraints = new Lazy<>(() -> new ConstraintList(relations()));
    private final Lazy<Map<Long, Relation>> types = new Lazy<>(() -> members()
            .filter(relation -> relation.kind() == Relation.Kind.TYPE)
            .collect(toMap(type -> type.userType().oid(), type -> type, (_, later) -> later, TreeMap::new)));

    public Schemas(Collection<Namespace> namespaces) {
        this(namespaces, AccessRecords.NONE);
    }

    public Schemas(Collection<Namespace> namespaces, AccessRecords records) {
        this.records = records;
        this.namespaces = List.copyOf(namespaces);
        namespaces.forEach(namespace -> byName.putIfAbsent(namespace.name(), namespace));
    }

    public AccessRecords records() {
        return records;
    }

    public List<Namespace> namespaces() {
        return namespaces;
    }

    public Optional<Namespace> namespace(String name) {
        return Optional.ofNullable(byName.get(name));
    }

    /** In the order of their OIDs. */
    public List<Relation> relations() {
        return relations.get();
    }

    Optional<Relation> relation(long oid) {
        return Optional.ofNullable(byOid.get().get(oid));
    }

    /** The enum types and domains. */
    public Collection<Relation> types() {
        return types.get().values();
    }

    Optional<Relation> type(long oid) {
        return Optional.ofNullable(types.get().get(oid));
    }

    private Stream<Relation> members() {
        return namespaces.stream().flatMap(namespace -> namespace.relations().values().stream());
    }

    public ConstraintList constraints() {
        return constraints.get();
    }

    /** Works something out once. A key must always go with the same type. */
    public <T> T derive(Object key, Class<T> type, Supplier<T> work) {
        return type.cast(
                derived.computeIfAbsent(key, _ -> new Lazy<>(work::get)).get());
    }
}
