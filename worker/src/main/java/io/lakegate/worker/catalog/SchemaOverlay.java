package io.lakegate.worker.catalog;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.schema.Namespace;
import io.lakegate.worker.sql.schema.Relation;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One schema with a session's DDL laid over it. DuckDB's own listings take seconds in a large lake, so the statements
 * are followed instead, and DuckDB is asked only about the relations that they name.
 */
final class SchemaOverlay {
    private final Namespace base;

    /** By name in lower case, since DuckDB matches names in any case. */
    private final Map<String, SessionRelation> changed = new HashMap<>();

    private final Map<String, Relation> relations;
    private final Set<String> unexamined = new HashSet<>();
    private @Nullable Namespace result;

    SchemaOverlay(Namespace base) {
        this.base = base;
        relations = new HashMap<>(base.relations());
    }

    SchemaOverlay copy() {
        SchemaOverlay copy = new SchemaOverlay(base);
        copy.changed.putAll(changed);
        copy.relations.clear();
        copy.relations.putAll(relations);
        copy.unexamined.addAll(unexamined);
        return copy;
    }

    boolean isEmpty() {
        return changed.isEmpty() && relations.isEmpty();
    }

    boolean has(String name) {
        return changed.containsKey(Lexer.fold(name)) || find(relations, name).isPresent();
    }

    static Optional<Relation> find(Map<String, Relation> relations, String name) {
        return Optional.ofNullable(relations.get(name))
                .or(() -> relations.values().stream()
                        .filter(relation -> relation.name().equalsIgnoreCase(name))
                        .findFirst());
    }

    void apply(ExecutedDdl ddl) {
        if (ddl.is("create")) {
            if (ddl.replaces() || !has(ddl.name())) {
                remove(ddl.name());
                add(new SessionRelation(ddl.oid(), ddl.name(), ddl.viewSql(), Map.of(), List.of()));
            }
        } else if (ddl.is("drop")) {
            remove(ddl.name());
        } else {
            own(ddl.name()).ifPresent(own -> {
                remove(own.name());
                add(own.after(ddl));
            });
        }
    }

    /** What is declared of this relation has changed. */
    void reexamine(String name) {
        own(name).ifPresent(this::add);
    }

    /** What the views read may have changed. */
    void reexamineViews() {
        changed.values().stream().filter(own -> own.viewSql() != null).toList().forEach(this::add);
    }

    private Optional<SessionRelation> own(String name) {
        return Optional.ofNullable(changed.get(Lexer.fold(name)))
                .or(() -> find(relations, name).map(SessionRelation::of));
    }

    private void add(SessionRelation own) {
        changed.put(Lexer.fold(own.name()), own);
        unexamined.add(Lexer.fold(own.name()));
        result = null;
    }

    private void remove(String name) {
        changed.remove(Lexer.fold(name));
        unexamined.remove(Lexer.fold(name));
        find(relations, name).ifPresent(relation -> relations.remove(relation.name()));
        result = null;
    }

    /**
     * @param engineSchema how DuckDB names the schema
     * @param declarations by a relation's name
     */
    Namespace namespace(Connection connection, Sql engineSchema, Function<String, Declarations> declarations) {
        if (result == null) {
            for (String key : List.copyOf(unexamined)) {
                SessionRelation own = Objects.requireNonNull(changed.get(key));
                Sql engineName = Sql.of("$1.$2", engineSchema, Sql.name(own.name()));
                relations.put(own.name(), own.toRelation(connection, engineName, base, declarations.apply(own.name())));
                unexamined.remove(key);
            }
            result = new Namespace(base.oid(), base.name(), base.comment(), base.access(), new HashMap<>(relations));
        }
        return result;
    }
}
