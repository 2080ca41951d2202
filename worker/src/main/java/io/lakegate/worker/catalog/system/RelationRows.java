package io.lakegate.worker.catalog.system;

import static io.lakegate.worker.catalog.system.RowList.DEPENDS;
import static io.lakegate.worker.sql.schema.SystemSources.Lifetime.FIXED;
import static io.lakegate.worker.sql.schema.SystemSources.Lifetime.SCHEMAS;

import io.lakegate.worker.catalog.RelationContents;
import io.lakegate.worker.catalog.SystemRelations;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.ConstraintList;
import io.lakegate.worker.sql.schema.Layout;
import io.lakegate.worker.sql.schema.Lazy;
import io.lakegate.worker.sql.schema.Namespace;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Roles;
import io.lakegate.worker.sql.schema.Schemas;
import io.lakegate.worker.sql.schema.SystemSources;
import io.lakegate.worker.sql.types.SqlType;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** The system tables that describe schemas, tables and views. */
final class RelationRows {

    private static final long HEAP = 2;
    private static final long GLOBAL_TABLESPACE = 1664;
    private static final long PG_CLASS = SystemRelations.oid("pg_class");
    private static final long PG_NAMESPACE = SystemRelations.oid("pg_namespace");
    private static final long PG_REWRITE = SystemRelations.oid("pg_rewrite");
    private static final long PG_TYPE = SystemRelations.oid("pg_type");

    private RelationRows() {}

    static void addTo(SystemSources sources) {
        RowList.source(sources, "pg_namespace", SCHEMAS, (catalog, out) -> {
            catalog.namespaces().stream().filter(catalog::isListed).forEach(schema -> namespace(schema, out));
        });
        RowList.source(sources, "pg_tablespace", FIXED, (_, out) -> {
            out.add("oid spcname spcowner", Oids.DEFAULT_TABLESPACE, "pg_default", Oids.BOOTSTRAP_ROLE);
            out.add("oid spcname spcowner", GLOBAL_TABLESPACE, "pg_global", Oids.BOOTSTRAP_ROLE);
        });
        RowList.source(sources, "pg_class", FIXED, (_, out) -> {
            Schemas system = SystemRelations.SCHEMAS;
            system.relations().forEach(relation -> relation(system.constraints(), relation, out));
        });
        RowList.source(sources, "pg_class", SCHEMAS, (catalog, out) -> {
            own(catalog).forEach(relation -> relation(catalog.constraints(), relation, out));
        });
        RowList.source(sources, "pg_attribute", FIXED, (_, out) -> {
            SystemRelations.SCHEMAS.relations().forEach(relation -> ColumnRows.attributes(relation, out));
        });
        RowList.forEach(sources, "pg_attribute", RelationRows::own, ColumnRows::attributes);
        RowList.forEach(sources, "pg_attrdef", RelationRows::own, ColumnRows::defaults);
        RowList.forEach(sources, "pg_rewrite", RelationRows::own, RelationRows::rule);
        RowList.source(sources, "pg_description", SCHEMAS, RelationRows::comments);
        RowList.source(sources, "pg_depend", SCHEMAS, (catalog, out) -> {
            own(catalog).forEach(relation -> dependencies(catalog, relation, out));
        });
    }

    static List<Relation> own(Catalog catalog) {
        return catalog.relations().stream()
                .filter(relation -> relation.origin() != Relation.Origin.SYSTEM)
                .toList();
    }

    /** pg_dump writes out each way in which public differs from a new database's, where it has grants. */
    private static void namespace(Namespace schema, RowList out) {
        RowSet.Granted owner = new RowSet.Granted(rights -> schema.isSystem()
                ? Oids.BOOTSTRAP_ROLE
                : Roles.oid(rights.on(schema).owner()));
        RowSet.Granted grants = new RowSet.Granted(rights -> AccessRows.items(
                schema.oid() == Oids.PUBLIC
                        ? rights.on(schema).grants()
                        : rights.on(schema).access().grants()));
        out.add("oid nspname nspowner nspacl", schema.oid(), schema.name(), owner, grants);
    }

    private static void relation(ConstraintList all, Relation relation, RowList out) {
        Relation.Kind kind = relation.kind();
        boolean isPopulated = !kind.isStored() || relation.declared().traits().populated();
        List<Constraint> constraints = all.of(relation);
        Lazy<Integer> lastColumn = new Lazy<>(() ->
                relation.columns().isEmpty() ? 0 : relation.columns().getLast().number());
        // PostgreSQL has triggers for a foreign key, and psql looks for foreign keys only if there are some.
        boolean hasTriggers = constraints.stream()
                .anyMatch(key -> key.reference() != null || !all.referrers(key).isEmpty());
        long checks = constraints.stream()
                .filter(each -> each.kind() == Constraint.Kind.CHECK)
                .count();
        out.add("oid relname relnamespace", relation.oid(), relation.name(), relation.namespace())
                .and("relkind relpersistence", kind.letter(), relation.persistence())
                .and("relowner relacl", AccessRows.owner(relation), AccessRows.grants(relation))
                .and(
                        "relrowsecurity",
                        AccessRows.cell(relation, access -> access.rows().enabled()))
                .and(
                        "relforcerowsecurity",
                        AccessRows.cell(relation, access -> access.rows().forced()))
                .and("reloptions", AccessRows.cell(relation, AccessRows::viewOptions))
                .and("lakegate_access", AccessRows.standing(relation))
                .and("reltype relnatts", kind.hasRowType() ? SystemRelations.rowType(relation) : 0, lastColumn)
                .and("relam relfilenode", kind.isStored() ? HEAP : 0, kind == Relation.Kind.VIEW ? 0 : relation.oid())
                .and("relpages", sized(relation, size -> Math.ceilDiv(Math.max(size.rows(), 0), Layout.ROWS_PER_PAGE)))
                .and("reltuples relisshared", sized(relation, Catalog.Size::rows), SystemRelations.isShared(relation))
                .and("relispopulated", isPopulated)
                .and("relreplident", kind.isStored() && relation.origin() != Relation.Origin.SYSTEM ? "d" : "n")
                .and("relhasindex", constraints.stream().anyMatch(each -> each.index() != null))
                .and("relhasrules relchecks relhastriggers", kind.hasQuery(), checks, hasTriggers);
    }

    private static RowSet.Live sized(Relation relation, Function<Catalog.Size, Object> figure) {
        return new RowSet.Live(catalog -> figure.apply(catalog.size(relation)));
    }

    private static void rule(Relation relation, RowList out) {
        if (relation.kind().hasQuery()) {
            Lazy<String> query = new Lazy<>(() -> relation.viewSql().orElse(""));
            out.add("oid rulename ev_class", Oids.rule(relation.oid()), "_RETURN", relation.oid())
                    .and("ev_type ev_enabled is_instead ev_qual ev_action", "1", "O", true, "<>", query);
        }
    }

    private static void comments(Catalog catalog, RowList out) {
        catalog.namespaces().forEach(schema -> out.comment(schema.oid(), PG_NAMESPACE, 0, schema.comment()));
        for (Relation relation : own(catalog)) {
            long oid = relation.oid();
            out.comment(oid, PG_CLASS, 0, relation.comment());
            relation.columns().forEach(column -> out.comment(oid, PG_CLASS, column.number(), column.comment()));
        }
    }

    private static void dependencies(Catalog catalog, Relation relation, RowList out) {
        long oid = relation.oid();
        out.add(DEPENDS, PG_CLASS, oid, 0, PG_NAMESPACE, relation.namespace(), 0, "n");
        if (relation.kind().hasRowType()) {
            out.add(DEPENDS, PG_TYPE, Oids.rowType(oid), 0, PG_CLASS, oid, 0, "i");
            out.add(DEPENDS, PG_TYPE, Oids.arrayType(oid), 0, PG_TYPE, Oids.rowType(oid), 0, "i");
        }
        relation.declared().columns().forEach((name, declared) -> {
            SqlType type = declared.type();
            long used = declared.domain() == 0 && type != null && type.hasLabels()
                    ? type.onWire().oid()
                    : declared.domain();
            relation.column(name)
                    .filter(_ -> used != 0)
                    .ifPresent(column -> out.add(DEPENDS, PG_CLASS, oid, column.number(), PG_TYPE, used, 0, "n"));
        });
        if (!relation.kind().hasQuery()) {
            return;
        }
        out.add(DEPENDS, PG_REWRITE, Oids.rule(oid), 0, PG_CLASS, oid, 0, "i");
        Set<String> words = words(relation.viewSql().orElse(""));
        for (Relation read : catalog.dependencies(relation)) {
            List<Integer> used = read.columns().stream()
                    .filter(column -> words.contains("*") || words.contains(column.name()))
                    .map(Attribute::number)
                    .toList();
            for (int number : used.isEmpty() ? List.of(0) : used) {
                out.add(DEPENDS, PG_REWRITE, Oids.rule(oid), 0, PG_CLASS, read.oid(), number, "n");
            }
        }
    }

    /** The names in a query, and a star if it selects one. */
    private static Set<String> words(String query) {
        Set<String> words = new HashSet<>();
        RelationContents.statements(query).forEach(source -> {
            boolean startsItem = false;
            for (Token token : source.tokens()) {
                if (token.isName() || (startsItem && token.is("*"))) {
                    words.add(token.value());
                }
                startsItem = token.is("select") || token.is("distinct") || token.is(",") || token.is(".");
            }
        });
        return words;
    }
}
