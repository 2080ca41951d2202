package io.lakegate.worker.sql.translate;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.rules.Sql;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Namespace;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Definition;
import io.lakegate.worker.sql.syntax.Definition.Name;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Turns a definition into DuckDB's statements. Schemas, DROP, COMMENT and TRUNCATE are done here. */
final class Definitions {
    private static final Set<String> OWN_ROLE = Set.of("current_user", "session_user", "current_role");

    private final Steps steps;
    private final Catalog catalog;
    private final Targets targets;
    private final ColumnDefinitions columns;

    Definitions(Targets targets) {
        this.targets = targets;
        steps = targets.steps();
        catalog = targets.catalog();
        columns = targets.columns();
    }

    Steps translate(Definition definition) {
        DisplacedRecords.moveAround(targets, definition, () -> add(definition));
        return steps;
    }

    private void add(Definition definition) {
        switch (definition) {
            case Definition.CreateTable create -> new Creations(targets).table(create, columns);
            case Definition.CreateFromQuery create -> new Creations(targets).fromQuery(create);
            case Definition.CreateSchema create -> createSchema(create);
            case Definition.Drop drop when drop.object().equals("schema") -> dropSchemas(drop);
            case Definition.Drop drop -> dropRelations(drop);
            case Definition.Alter alter ->
                targets.existing(alter.name(), "relation", alter.ifExists())
                        .ifPresent(relation -> Alterations.inStages(targets, relation, alter));
            case Definition.OfIndex index -> new Indexes(targets).translate(index.statement());
            case Definition.CreateSequence create -> new SequenceDefinitions(targets).create(create);
            case Definition.AlterSequence alter -> new SequenceDefinitions(targets).alter(alter);
            case Definition.Comment comment when comment.object().equals("sequence") ->
                new SequenceDefinitions(targets).comment(comment);
            case Definition.Comment comment -> comment(comment);
            case Definition.Truncate truncate ->
                truncate.names().stream()
                        .map(name -> Targets.requireKind(targets.existing(name), "table"))
                        .distinct()
                        .forEach(table -> {
                            steps.add("TRUNCATE $1", targets.place(table).sql());
                            if (truncate.restarts()) {
                                new OwnedSequences(targets).restart(table);
                            }
                        });
        }
    }

    private Sql schema(String name) {
        return Sql.of("$1.$2", Sql.name(targets.alias()), Sql.name(name));
    }

    private Place schemaRecord(String name) {
        return new Place(targets.alias(), Declarations.SCHEMA, Declarations.viewName(name));
    }

    private String schemaName(Name name) {
        if (name.parts().size() > 1 && !name.parts().equals(List.of(catalog.database(), name.last()))) {
            throw targets.context().error(SqlState.SYNTAX_ERROR, "a schema's name has no dots", name.at());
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
        if (catalog.namespace(name).isPresent()) {
            steps.skip(create.ifNotExists(), SqlState.DUPLICATE_SCHEMA, "schema \"%s\" already exists".formatted(name));
            return;
        }
        Targets.requireNoTwin(
                name, catalog.namespaces().stream().map(Namespace::name).toList());
        steps.add("CREATE SCHEMA $1$2", create.ifNotExists() ? "IF NOT EXISTS " : "", schema(name));
    }

    private void dropSchemas(Definition.Drop drop) {
        List<Namespace> schemas = drop.names().stream()
                .map(this::schemaName)
                .distinct()
                .flatMap(name -> namespace(name, drop.ifExists()).stream())
                .toList();
        List<Relation> contents = schemas.stream()
                .flatMap(schema -> schema.relations().values().stream())
                .toList();
        if (!contents.isEmpty() && !drop.cascade()) {
            Relation first = contents.getFirst();
            throw new SqlException(
                            SqlState.DEPENDENT_OBJECTS_STILL_EXIST,
                            "cannot drop schema %s because other objects depend on it".formatted(first.schema()))
                    .withDetail("%s depends on schema %s".formatted(first.name(), first.schema()))
                    .withHint("Use DROP ... CASCADE to drop the dependent objects too.");
        }
        targets.requireNoOtherReaders(contents);
        new ForeignKeys(targets).release(contents, true);
        new SequenceDrops(targets).along(contents, true);
        for (Namespace schema : schemas) {
            steps.add("DROP SCHEMA $1$2", schema(schema.name()), drop.cascade() ? " CASCADE" : "");
            steps.keep(schemaRecord(schema.name()), Declarations.NONE);
        }
        contents.forEach(relation -> steps.keep(targets.place(relation).record(), Declarations.NONE));
        if (!contents.isEmpty()) {
            steps.notice(
                    SqlState.SUCCESSFUL_COMPLETION,
                    contents.size() == 1
                            ? "drop cascades to " + contents.getFirst().name()
                            : "drop cascades to %d other objects".formatted(contents.size()));
        }
    }

    private Optional<Namespace> namespace(String name, boolean ifExists) {
        Optional<Namespace> found = catalog.namespace(name).filter(_ -> !name.startsWith("pg_temp"));
        found.ifPresentOrElse(
                targets::requireOwn, () -> steps.skip(ifExists, SqlState.INVALID_SCHEMA_NAME, Targets.noSchema(name)));
        return found;
    }

    private void dropRelations(Definition.Drop drop) {
        List<Relation> relations = drop.names().stream()
                .flatMap(name -> targets.existing(name, drop.object(), drop.ifExists()).stream())
                .map(relation -> Targets.requireKind(relation, drop.object()))
                .distinct()
                .toList();
        if (drop.cascade()) {
            targets.requireNoOtherReaders(relations);
        }
        new ForeignKeys(targets).release(relations, drop.cascade());
        new SequenceDrops(targets).along(relations, drop.cascade());
        for (Relation relation : relations) {
            steps.add("DROP $1 $2", relation.kind().isStored() ? "TABLE" : "VIEW", targets.place(relation).sql());
            steps.keep(targets.place(relation).record(), Declarations.NONE);
        }
    }

    private void comment(Definition.Comment comment) {
        String text = comment.text();
        Sql literal = text == null ? Sql.raw("NULL") : Sql.literal(text);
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
                Relation relation = targets.existing(new Name(
                        parts.subList(0, parts.size() - 1), comment.name().at()));
                Attribute column = Targets.column(relation, parts.getLast());
                Place place = targets.place(relation);
                if (relation.kind() == Relation.Kind.TABLE) {
                    steps.add("COMMENT ON COLUMN $1.$2 IS $3", place.sql(), Sql.name(column.name()), literal);
                } else {
                    steps.keep(
                            place.record(),
                            targets.declarations(relation)
                                    .with(column.name(), Declarations.Column.of(column.type(), null, text)));
                }
            }
            default -> {
                Relation relation = Targets.requireKind(targets.existing(comment.name()), comment.object());
                steps.add(
                        "COMMENT ON $1 $2 IS $3",
                        relation.kind(),
                        targets.place(relation).sql(),
                        literal);
            }
        }
    }
}
