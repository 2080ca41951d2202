package io.lakegate.worker.sql.ddl;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.declared.ObjectKind;
import io.lakegate.worker.sql.declared.Privilege;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Namespace;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Definition;
import io.lakegate.worker.sql.syntax.Definition.Name;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Turns a definition into DuckDB's statements. Schemas, DROP, COMMENT and TRUNCATE are done here. */
public record Definitions(DdlContext ddl) {
    public ScriptBuilder translate(Definition definition) {
        new MisnamedRecords(ddl).moveAround(definition, () -> add(definition));
        return ddl.script();
    }

    private void add(Definition definition) {
        switch (definition) {
            case Definition.CreateTable create -> new Creations(ddl).table(create);
            case Definition.CreateFromQuery create -> new Creations(ddl).fromQuery(create);
            case Definition.CreateSchema create -> createSchema(create);
            case Definition.Drop drop when drop.object().equals("schema") -> dropSchemas(drop);
            case Definition.Drop drop
            when Set.of("type", "domain").contains(drop.object()) -> new TypeDefinitions(ddl).drop(drop);
            case Definition.Drop drop -> dropRelations(drop);
            case Definition.OfType type -> new TypeDefinitions(ddl).apply(type);
            case Definition.Alter alter ->
                ddl.existing(alter.name(), "relation", alter.ifExists(), Alterations.lockFor(alter))
                        .ifPresent(relation -> Alterations.inStages(ddl, relation, alter));
            case Definition.OfAccess access -> AccessDefinitions.translate(ddl, access.statement());
            case Definition.OfIndex index -> new Indexes(ddl).translate(index.statement());
            case Definition.CreateSequence create -> new SequenceDefinitions(ddl).create(create);
            case Definition.AlterSequence alter -> new SequenceDefinitions(ddl).alter(alter);
            case Definition.Comment comment -> comment(comment);
            case Definition.Truncate truncate -> truncate(truncate);
            case Definition.CreateRecursiveView create -> new Creations(ddl).recursiveView(create);
            case Definition.CreateLike create -> CreateTableLike.create(ddl, create);
            case Definition.Refresh refresh -> new Views(ddl).refresh(refresh);
            case Definition.RenameSchema rename ->
                Renames.renameSchema(ddl, existingSchema(rename.name()), rename.to());
            case Definition.NoOp noOp -> {
                noOp.subjects().forEach(this::requireExists);
                ddl.script().notice(noOp.notice());
            }
        }
    }

    private void requireExists(Definition.Subject subject) {
        Name name = subject.name();
        Catalog catalog = ddl.catalog();
        if (subject.object().equals("relation")) {
            Relation relation = ddl.named(name);
            subject.columns().forEach(relation::requireColumn);
        } else if (subject.object().equals("schema")
                && catalog.namespace(name.last()).isEmpty()) {
            throw SqlException.missing(SqlState.INVALID_SCHEMA_NAME, "schema", name.last());
        } else if (subject.object().equals("database") && !name.last().equals(catalog.database())) {
            throw SqlException.missing(SqlState.INVALID_CATALOG_NAME, "database", name.last());
        }
    }

    private QualifiedName schemaRecord(String name) {
        return new QualifiedName(ddl.alias(), Declarations.SCHEMA, Declarations.viewName(name));
    }

    private String schemaName(Name name) {
        if (name.parts().size() > 1
                && !name.parts().equals(List.of(ddl.catalog().database(), name.last()))) {
            throw ddl.context().error(SqlState.SYNTAX_ERROR, "a schema's name has no dots", name.at());
        }
        return name.last();
    }

    private void createSchema(Definition.CreateSchema create) {
        Catalog catalog = ddl.catalog();
        AccessContext access = ddl.access();
        ddl.require(catalog.rights().onDatabase(), Privilege.CREATE);
        String owner = access.known(Stream.ofNullable(create.owner()).toList(), false).stream()
                .filter(access::mayActFor)
                .findFirst()
                .orElse(catalog.user());
        String name = create.name() == null
                ? access.nameOf(Objects.requireNonNull(create.owner()))
                : schemaName(create.name());
        if (name.startsWith("pg_") || Lexer.fold(name).equals(Declarations.SCHEMA)) {
            throw SqlState.RESERVED_NAME
                    .error("unacceptable schema name \"%s\"", name)
                    .withDetail("The prefix \"pg_\" and the name \"_lakegate\" are reserved for system schemas.");
        }
        Optional<Namespace> existing = catalog.namespace(name);
        if (existing.isPresent()) {
            if (catalog.isListed(existing.get())) {
                String message = "schema \"%s\" already exists".formatted(name);
                ddl.script().skip(create.ifNotExists(), SqlState.DUPLICATE_SCHEMA, message);
            }
            return;
        }
        ddl.locks().schema(name, LockMode.EXCLUSIVE);
        DdlContext.requireNoTwin(
                name, catalog.namespaces().stream().map(Namespace::name).toList());
        Sql schema = Sql.name(List.of(ddl.alias(), name));
        ddl.add("CREATE SCHEMA $1$2", Sql.of(create.ifNotExists() ? "IF NOT EXISTS " : ""), schema);
        ddl.script()
                .keep(schemaRecord(name), Declarations.NONE.withAccess(access.ofNew(ObjectKind.SCHEMA, null, owner)));
    }

    private void dropSchemas(Definition.Drop drop) {
        List<Namespace> schemas = drop.names().stream()
                .map(this::schemaName)
                .distinct()
                .flatMap(name -> namespace(name, drop.ifExists()).stream())
                .toList();
        schemas.forEach(schema -> ddl.locks().schema(schema.name(), LockMode.ACCESS_EXCLUSIVE));
        Drops drops = new Drops(ddl);
        for (Namespace schema : schemas) {
            DdlContext.standalone(schema).forEach(relation -> drops.dependent(relation, "schema " + schema.name()));
        }
        drops.carryOut(schemas.stream().map(schema -> "schema " + schema.name()).toList(), drop.cascade());
        for (Namespace schema : schemas) {
            // DuckDB needs its default schema. Once that is empty it is no longer listed.
            if (!schema.name().equals("main")) {
                Sql name = Sql.name(List.of(ddl.alias(), schema.name()));
                ddl.add("DROP SCHEMA $1$2", name, Sql.of(drop.cascade() ? " CASCADE" : ""));
            }
            ddl.script().keep(schemaRecord(schema.name()), Declarations.NONE);
        }
    }

    private Namespace existingSchema(Name name) {
        return namespace(schemaName(name), false).orElseThrow();
    }

    private Optional<Namespace> namespace(String name, boolean ifExists) {
        Optional<Namespace> found = ddl.catalog().namespace(name).filter(_ -> !name.startsWith("pg_temp"));
        found.ifPresentOrElse(
                schema -> {
                    ddl.requireOwn(schema);
                    ddl.requireMayAlter(schema);
                },
                () -> ddl.script().skip(ifExists, SqlState.INVALID_SCHEMA_NAME, DdlContext.noSchema(name)));
        return found;
    }

    private void dropRelations(Definition.Drop drop) {
        List<Relation> relations = drop.names().stream()
                .flatMap(name -> ddl.existing(name, drop.object(), drop.ifExists(), LockMode.ACCESS_EXCLUSIVE).stream())
                .map(relation -> DdlContext.requireKind(relation, drop.object()))
                .toList();
        relations.forEach(relation -> ddl.requireNoDeferredChecks(relation, "DROP TABLE"));
        Drops.drop(ddl, relations, drop.cascade());
    }

    private void truncate(Definition.Truncate truncate) {
        List<Relation> named = truncate.names().stream()
                .map(name -> DdlContext.requireKind(
                        ddl.existing(name, Privilege.TRUNCATE, LockMode.ACCESS_EXCLUSIVE), "table"))
                .distinct()
                .toList();
        for (Relation table : new ForeignKeys(ddl).truncated(named, truncate.cascade())) {
            ddl.require(ddl.catalog().rights().on(table), Privilege.TRUNCATE);
            ddl.requireNoDeferredChecks(table, "TRUNCATE");
            ddl.locks().relation(table, LockMode.ACCESS_EXCLUSIVE);
            TableRewrites.requireUnchanged(ddl, table);
            ddl.add("TRUNCATE $1", ddl.qualify(table));
            if (truncate.restart()) {
                ddl.sequences().ownedBy(table.schema(), table.name()).forEach(ddl::requireMayAlter);
                new OwnedSequences(ddl).restart(table);
            }
        }
    }

    /** Unlike PostgreSQL's, it keeps writers out, because DuckLake takes a comment for a change of the table. */
    private void comment(Definition.Comment comment) {
        String text = comment.text();
        Name name = comment.name();
        switch (comment.object()) {
            case "schema" -> {
                Namespace schema = existingSchema(name);
                ddl.script()
                        .keep(
                                schemaRecord(schema.name()),
                                Declarations.NONE.withComment(text).withAccess(schema.access()));
            }
            case "column" -> {
                if (name.parts().size() == 1) {
                    throw SqlState.SYNTAX_ERROR.error("column name must be qualified");
                }
                Relation relation = ddl.existing(name.parent(), LockMode.SHARE_ROW_EXCLUSIVE);
                Attribute column = relation.requireColumn(name.last());
                if (relation.kind().isStored()) {
                    ddl.commentOnColumn(ddl.qualify(relation), column.name(), text);
                } else {
                    ddl.redeclare(relation, column.name(), _ -> Declarations.Column.of(column.type(), null, text));
                }
            }
            default -> {
                Relation relation = DdlContext.requireKind(
                        ddl.existing(comment.name(), LockMode.SHARE_ROW_EXCLUSIVE), comment.object());
                ddl.comment(relation, ddl.qualify(relation), text);
            }
        }
    }
}
