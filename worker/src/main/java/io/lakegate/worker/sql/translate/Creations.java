package io.lakegate.worker.sql.translate;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.rules.Sql;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Definition;
import io.lakegate.worker.sql.syntax.Definition.Head;
import io.lakegate.worker.sql.syntax.Query;
import io.lakegate.worker.sql.syntax.Span;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** CREATE TABLE, CREATE TABLE AS and CREATE VIEW. */
final class Creations {
    private final Targets targets;
    private final Context context;
    private final Steps steps;

    Creations(Targets targets) {
        this.targets = targets;
        context = targets.context();
        steps = targets.steps();
    }

    void table(Definition.CreateTable create, ColumnDefinitions definitions) {
        Place place = targets.placeFor(create.head(), create.head().temporary());
        if (!mayCreate(create.head(), place, "table")) {
            return;
        }
        requireDistinct(
                create.columns().stream().map(column -> column.name().last()).toList());
        List<String> key = Constraints.primaryKey(create.constraints());
        List<Sql> elements = new ArrayList<>();
        Declarations declared = Declarations.NONE;
        for (Definition.Column written : create.columns()) {
            ColumnDefinitions.Column column = definitions.column(written, place);
            boolean notNull = written.notNull() || key.contains(written.name().last());
            elements.add(Sql.of("$1$2", column.sql(), notNull ? " NOT NULL" : ""));
            declared = declared.with(written.name().last(), column.declared());
        }
        steps.add("$1 ($2)$3", head(create.head(), place, "TABLE"), elements, context.clause(create.tail()));
        steps.keep(place.record(), declared);
        new OwnedSequences(targets).created(place, create.columns());
        Constraints.create(targets, place, create.constraints());
    }

    private static Sql head(Head head, Place place, String object) {
        return Sql.of("CREATE $1$2", head.orReplace() ? "OR REPLACE " : "", place.created(object));
    }

    private boolean mayCreate(Head head, Place place, String object) {
        Optional<Relation> occupant = targets.occupant(place);
        if (occupant.isPresent() && !head.orReplace()) {
            steps.skip(
                    head.ifNotExists(),
                    SqlState.DUPLICATE_TABLE,
                    "relation \"%s\" already exists".formatted(place.name()));
            return false;
        }
        occupant.ifPresent(relation -> Targets.requireKind(relation, object));
        if (head.unlogged()) {
            steps.notice(SqlState.SUCCESSFUL_COMPLETION, "UNLOGGED has no effect: every table of a lake is durable");
        }
        return true;
    }

    private static void requireDistinct(List<String> names) {
        Set<String> seen = new LinkedHashSet<>();
        for (String name : names) {
            Targets.requireNoTwin(name, seen);
            if (!seen.add(name)) {
                throw new SqlException(
                        SqlState.DUPLICATE_COLUMN, "column \"%s\" specified more than once".formatted(name));
            }
        }
    }

    void fromQuery(Definition.CreateFromQuery create) {
        Source source =
                context.source().slice(create.query().from(), create.query().to());
        Context inner = new Context(source, context.typing());
        Rows rows = Translator.parse(source)
                .filter(Query.class::isInstance)
                .map(query -> Writes.translate(inner, query, null).settled(context.typing()))
                .orElseGet(() ->
                        Rows.unknown(inner.copy(new Span(0, source.tokens().size() - 1))));
        List<Relation> uses = inner.relations().stream()
                .flatMap(name -> targets.catalog().relation(name).stream())
                .distinct()
                .toList();
        Head head = create.head();
        boolean readsTemporary =
                create.view() && uses.stream().anyMatch(used -> used.origin() == Relation.Origin.TEMPORARY);
        Place place = targets.placeFor(head, head.temporary() || readsTemporary);
        if (!mayCreate(head, place, create.view() ? "view" : "table")) {
            return;
        }
        if (readsTemporary && !head.temporary()) {
            steps.notice(
                    SqlState.SUCCESSFUL_COMPLETION, "view \"%s\" will be a temporary view".formatted(place.name()));
        }
        Declarations declared = create.view()
                ? new Declarations(
                        Map.of(), source.text().substring(source.start(), source.end()), Targets.names(uses), null)
                : Declarations.NONE;
        List<Value> values = rows.values().stream()
                .map(Creations::stored)
                .map(value -> create.view() || place.isTemporary()
                        ? value
                        : context.typing().persisted(value))
                .toList();
        if (!rows.isOpen()) {
            List<String> names = names(create, rows);
            for (int i = 0; i < names.size(); i++) {
                declared = declared.with(
                        names.get(i), Declarations.Column.of(values.get(i).type(), null, null));
            }
        }
        Sql query = rows.sql(values);
        if (!create.withData()) {
            query = Sql.of("SELECT * FROM ($1) LIMIT 0", query);
            steps.runsNoQuery();
        }
        List<Sql> list = create.columns().stream().map(Sql::name).toList();
        steps.add(
                "$1$2 AS $3",
                head(head, place, create.view() ? "VIEW" : "TABLE"),
                list.isEmpty() ? "" : Sql.of(" ($1)", list),
                query);
        targets.occupant(place)
                .filter(_ -> create.view())
                .map(Relation::comment)
                .ifPresent(comment -> steps.add("COMMENT ON VIEW $1 IS $2", place.sql(), Sql.literal(comment)));
        steps.keep(place.record(), declared);
    }

    private static List<String> names(Definition.CreateFromQuery create, Rows rows) {
        if (rows.outputs().isEmpty()) {
            throw new SqlException(SqlState.FEATURE_NOT_SUPPORTED, "a relation with no columns is not supported");
        }
        if (create.columns().size() > rows.outputs().size()) {
            throw new SqlException(SqlState.SYNTAX_ERROR, "too many column names were specified");
        }
        List<String> names = new ArrayList<>(create.columns());
        rows.outputs().stream().skip(names.size()).forEach(output -> names.add(output.name()));
        requireDistinct(names);
        return names;
    }

    /** DuckDB may compute a value in a narrower or wider type than the one that a column of its type has. */
    private static Value stored(Value value) {
        Value storable = Translator.storable(value);
        SqlType type = storable.type();
        return type.isOpaque() || type.base() == BaseType.RECORD || type.scale() > SqlType.MAX_DIGITS
                ? storable
                : storable.castTo(type);
    }
}
