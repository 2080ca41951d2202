package io.lakegate.worker.sql.ddl;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Namespace;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Definition;
import io.lakegate.worker.sql.syntax.Definition.Name;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Turns a definition into DuckDB's statements. Schemas, DROP, COMMENT and TRUNCATE are done here. */
public final class Definitions {
    private static final Set<String> OWN_ROLE = Set.of("current_user", "session_user", "current_role");

    private final Steps steps;
    private final Catalog catalog;
    private final DdlContext ddl;
    private final ColumnDefinitions columns;

    public Definitions(DdlContext ddl) {
        this.ddl = ddl;
        steps = ddl.steps();
        catalog = ddl.catalog();
        columns = ddl.columns();
    }

    public Steps translate(Definition definition) {
        DisplacedRecords.moveAround(ddl, definition, () -> add(definition));
        return steps;
    }

    private void add(Definition definition) {
        switch (definition) {
            case Definition.CreateTable create -> new Creations(ddl).table(create, columns);
            case Definition.CreateFromQuery create -> new Creations(ddl).fromQuery(create);
            case Definition.CreateSchema create -> createSchema(create);
            case Definition.Drop drop when drop.object().equals("schema") -> dropSchemas(drop);
            case Definition.Drop drop
            when Set.of("type", "domain").contains(drop.object()) -> new TypeDefinitions(ddl).drop(drop);
            case Definition.Drop drop -> dropRelations(drop);
            case Definition.OfType type -> new TypeDefinitions(ddl).apply(type);
            case Definition.Alter alter ->
                ddl.existing(alter.name(), "relation", alter.ifExists())
                        .ifPresent(relation -> Alterations.inStages(ddl, relation, alter));
            case Definition.OfIndex index -> new Indexes(ddl).translate(index.statement());
            case Definition.CreateSequence create -> new SequenceDefinitions(ddl).create(create);
            case Definition.AlterSequence alter -> new SequenceDefinitions(ddl).alter(alter);
            case Definition.Comment comment
            when comment.object().equals("sequence") -> new SequenceDefinitions(ddl).comment(comment);
            case Definition.Comment comment -> comment(comment);
            case Definition.Truncate truncate -> truncate(truncate);
            case Definition.CreateRecursiveView create -> new Creations(ddl).recursiveView(create);
            case Definition.CreateLike create -> CreateTableLike.create(ddl, create);
            case Definition.Refresh refresh -> Views.refresh(ddl, refresh);
            case Definition.RenameSchema rename ->
                Renames.renameSchema(
                        ddl, namespace(schemaName(rename.name()), false).orElseThrow(), rename.to());
            case Definition.NoOp inert -> {
                inert.subjects().forEach(this::requireExists);
                steps.notice(inert.remark());
            }
        }
    }

    private void requireExists(Definition.Subject subject) {
        Name name = subject.name();
        if (subject.object().equals("relation")) {
            Relation relation = catalog.relation(name.parts()).orElseGet(() -> ddl.existing(name));
            subject.columns().forEach(column -> relation.requireColumn(column));
        } else if (subject.object().equals("schema")
                && catalog.namespace(name.last()).isEmpty()) {
            throw new SqlException(SqlState.INVALID_SCHEMA_NAME, DdlContext.noSchema(name.last()));
        } else if (subject.object().equals("database") && !name.last().equals(catalog.database())) {
            throw new SqlException(
                    SqlState.INVALID_CATALOG_NAME, "database \"%s\" does not exist".formatted(name.last()));
        }
    }

    private Sql schema(String name) {
        return Sql.of("$1.$2", Sql.name(ddl.alias()), Sql.name(name));
    }

    private QualifiedName schemaRecord(String name) {
        return new QualifiedName(ddl.alias(), Declarations.SCHEMA, Declarations.viewName(name));
    }

    private String schemaName(Name name) {
        if (name.parts().size() > 1 && !name.parts().equals(List.of(catalog.database(), name.last()))) {
            throw ddl.context().error(SqlState.SYNTAX_ERROR, "a schema's name has no dots", name.at());
        }
        return name.last();
    }

    private void createSchema(Definition.CreateSchema create) {
        Name owner = create.owner();
        if (owner != null && !OWN_ROLE.contains(owner.last()) && !owner.last().equals(catalog.user())) {
            throw new SqlException(SqlState.FEATURE_NOT_SUPPORTED, "a schema for another role is not supported");
        }
        String name = create.name().equals(owner) ? catalog.user() : schemaName(create.name());
        if (name.startsWith("pg_") || Lexer.fold(name).equals(Declarations.SCHEMA)) {
            throw new SqlException(SqlState.RESERVED_NAME, "unacceptable schema name \"%s\"".formatted(name))
                    .withDetail("The prefix \"pg_\" and the name \"_lakegate\" are reserved for system schemas.");
        }
        Optional<Namespace> existing = catalog.namespace(name);
        if (existing.isPresent()) {
            if (catalog.isListed(existing.get())) {
                steps.skip(
                        create.ifNotExists(),
                        SqlState.DUPLICATE_SCHEMA,
                        "schema \"%s\" already exists".formatted(name));
            }
            return;
        }
        DdlContext.requireNoTwin(
                name, catalog.namespaces().stream().map(Namespace::name).toList());
        steps.add("CREATE SCHEMA $1$2", Sql.of(create.ifNotExists() ? "IF NOT EXISTS " : ""), schema(name));
    }

    private void dropSchemas(Definition.Drop drop) {
        List<Namespace> schemas = drop.names().stream()
                .map(this::schemaName)
                .distinct()
                .flatMap(name -> namespace(name, drop.ifExists()).stream())
                .toList();
        Drops drops = new Drops(ddl);
        for (Namespace schema : schemas) {
            schema.relations().values().stream()
                    .filter(DdlContext::standsAlone)
                    .sorted(Comparator.comparingLong(Relation::oid))
                    .forEach(relation -> drops.dependent(relation, "schema " + schema.name()));
        }
        drops.carryOut(schemas.stream().map(schema -> "schema " + schema.name()).toList(), drop.cascade());
        for (Namespace schema : schemas) {
            // DuckDB needs its default schema. Once that is empty it is no longer listed.
            if (!schema.name().equals("main")) {
                steps.add("DROP SCHEMA $1$2", schema(schema.name()), Sql.of(drop.cascade() ? " CASCADE" : ""));
            }
            steps.keep(schemaRecord(schema.name()), Declarations.NONE);
        }
    }

    private Optional<Namespace> namespace(String name, boolean ifExists) {
        Optional<Namespace> found = catalog.namespace(name).filter(_ -> !name.startsWith("pg_temp"));
        found.ifPresentOrElse(
                ddl::requireOwn, () -> steps.skip(ifExists, SqlState.INVALID_SCHEMA_NAME, DdlContext.noSchema(name)));
        return found;
    }

    private void dropRelations(Definition.Drop drop) {
        List<Relation> relations = drop.names().stream()
                .flatMap(name -> ddl.existing(name, drop.object(), drop.ifExists()).stream())
                .map(relation -> DdlContext.requireKind(relation, drop.object()))
                .distinct()
                .toList();
        Drops drops = new Drops(ddl);
        drops.named(relations);
        drops.carryOut(relations.stream().map(ddl::describe).toList(), drop.cascade());
    }

    private void truncate(Definition.Truncate truncate) {
        List<Relation> named = truncate.names().stream()
                .map(name -> DdlContext.requireKind(ddl.existing(name), "table"))
                .distinct()
                .toList();
        for (Relation table : new ForeignKeys(ddl).truncated(named, truncate.cascade())) {
            steps.add("TRUNCATE $1", ddl.place(table).sql());
            if (truncate.restart()) {
                new OwnedSequences(ddl).restart(table);
            }
        }
    }

    private void comment(Definition.Comment comment) {
        String text = comment.text();
        Sql literal = Sql.literalOrNull(text);
        List<String> parts = comment.name().parts();
        switch (comment.object()) {
            case "schema" ->
                namespace(schemaName(comment.name()), false)
                        .ifPresent(schema -> steps.keep(
                                schemaRecord(schema.name()), new Declarations(Map.of(), null, List.of(), text)));
            case "column" -> {
                if (parts.size() == 1) {
                    throw new SqlException(SqlState.SYNTAX_ERROR, "column name must be qualified");
                }
                Relation relation = ddl.existing(new Name(
                        parts.subList(0, parts.size() - 1), comment.name().at()));
                Attribute column = relation.requireColumn(parts.getLast());
                QualifiedName place = ddl.place(relation);
                if (relation.kind().isStored()) {
                    steps.add("COMMENT ON COLUMN $1.$2 IS $3", place.sql(), Sql.name(column.name()), literal);
                } else {
                    steps.keep(
                            place.record(),
                            ddl.declarations(relation)
                                    .with(column.name(), Declarations.Column.of(column.type(), null, text)));
                }
            }
            default -> {
                Relation relation = DdlContext.requireKind(ddl.existing(comment.name()), comment.object());
                steps.add(
                        "COMMENT ON $1 $2 IS $3",
                        DdlContext.engineKind(relation),
                        ddl.place(relation).sql(),
                        literal);
            }
        }
    }
}
