package io.lakegate.worker.catalog;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.schema.Namespace;
import io.lakegate.worker.sql.schema.Oids;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The lake's schemas as a transaction that has run DDL sees them. */
final class UncommittedModel {
    private final String alias;
    private final LakeModel base;

    /** These two are by name in lower case. */
    private final Map<String, Namespace> schemas = new LinkedHashMap<>();

    private final Map<String, SchemaOverlay> overlays = new HashMap<>();
    private final Map<String, Declarations> records = new HashMap<>();

    UncommittedModel(String alias, LakeModel base, List<Namespace> committed) {
        this.alias = alias;
        this.base = base;
        committed.forEach(namespace -> schemas.put(Lexer.fold(namespace.name()), namespace));
    }

    void apply(ExecutedDdl ddl) {
        List<String> qualifiers = ddl.qualifiers();
        if (ddl.head().object().equals("schema")) {
            applyToSchema(ddl);
        } else if (!qualifiers.isEmpty() && qualifiers.getLast().equals(Declarations.SCHEMA)) {
            record(ddl);
        } else {
            schemaOf(ddl).ifPresent(schema -> overlay(schema).apply(ddl));
        }
    }

    private void applyToSchema(ExecutedDdl ddl) {
        String name = ddl.name();
        String key = Lexer.fold(name);
        if (ddl.is("drop") || ddl.replaces()) {
            schemas.remove(key);
            overlays.remove(key);
        }
        if (ddl.is("create") && !name.equals(Declarations.SCHEMA)) {
            long oid = name.equals("public") ? Oids.PUBLIC : ddl.oid();
            schemas.putIfAbsent(key, new Namespace(oid, name, null, Map.of()));
        }
    }

    private void record(ExecutedDdl ddl) {
        String name = ddl.name();
        String sql = ddl.viewSql();
        Declarations declared = sql == null ? Declarations.NONE : Declarations.parse(sql);
        records.put(name, declared);
        for (Namespace schema : schemas.values()) {
            String prefix = Declarations.viewName(schema.name(), "");
            if (name.startsWith(prefix)) {
                overlay(schema).reexamine(name.substring(prefix.length()));
            }
        }
    }

    /** As DuckDB finds it. A single qualifier that is no schema's name is the lake's. */
    private Optional<Namespace> schemaOf(ExecutedDdl ddl) {
        List<String> qualifiers = ddl.qualifiers();
        Namespace named = qualifiers.isEmpty() ? null : schemas.get(Lexer.fold(qualifiers.getLast()));
        if (named != null || (!qualifiers.isEmpty() && !qualifiers.getLast().equalsIgnoreCase(alias))) {
            return Optional.ofNullable(named);
        }
        return ddl.path().stream()
                .flatMap(name -> Optional.ofNullable(schemas.get(Lexer.fold(name))).stream())
                .filter(schema ->
                        SystemRelations.SCHEMAS.namespace(schema.name()).isEmpty())
                .filter(schema -> ddl.is("create") || overlay(schema).has(ddl.name()))
                .findFirst();
    }

    private SchemaOverlay overlay(Namespace schema) {
        return overlays.computeIfAbsent(Lexer.fold(schema.name()), _ -> new SchemaOverlay(schema));
    }

    List<Namespace> namespaces(Connection connection) {
        List<Namespace> all = new ArrayList<>();
        schemas.forEach((key, schema) -> {
            SchemaOverlay overlay = overlays.get(key);
            Function<String, Declarations> declared = name -> declarations(schema.name(), name);
            Namespace now = overlay == null
                    ? schema
                    : overlay.namespace(connection, Sql.name(List.of(alias, schema.name())), declared);
            Declarations own = records.get(Declarations.viewName(schema.name()));
            all.add(
                    own == null
                            ? now
                            : new Namespace(now.oid(), now.name(), own.comment(), own.access(), now.relations()));
        });
        return all;
    }

    /** Those that the transaction has written, by their names. */
    Map<String, Declarations> records() {
        return records;
    }

    private Declarations declarations(String schema, String name) {
        Declarations written = records.get(Declarations.viewName(schema, name));
        return written != null ? written : base.declarations(schema, name);
    }
}
