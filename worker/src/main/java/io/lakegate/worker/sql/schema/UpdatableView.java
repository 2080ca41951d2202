package io.lakegate.worker.sql.schema;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.From;
import io.lakegate.worker.sql.syntax.Parser;
import io.lakegate.worker.sql.syntax.Query;
import io.lakegate.worker.sql.types.Signature;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * A view each of whose rows is one row of one table, so that a write to it can be made to that table.
 *
 * @param layers the queries that lead from the table to the view, innermost first
 * @param columns for each of the view's columns, the table's column that it shows, unless it is computed
 */
public record UpdatableView(Relation table, List<Layer> layers, List<Optional<Attribute>> columns) {
    /** One SELECT, which knows its input as {@code range} with the columns {@code inputs}. */
    public record Layer(
            Relation view,
            Source source,
            List<Declarations.Name> uses,
            Query.Select select,
            String range,
            List<String> inputs) {}

    /** The views that lead to the table, outermost first. */
    public List<Relation> views() {
        return layers.reversed().stream().map(Layer::view).distinct().toList();
    }

    /** A table counts as a view with no layers. */
    public static Optional<UpdatableView> of(Relation relation, Catalog catalog) {
        if (!relation.origin().isWritable()) {
            return Optional.empty();
        }
        if (relation.kind() == Relation.Kind.TABLE) {
            List<Optional<Attribute>> all =
                    relation.columns().stream().map(Optional::of).toList();
            return Optional.of(new UpdatableView(relation, List.of(), all));
        }
        // The query of a plain DuckDB's view is in another dialect.
        if (relation.kind() != Relation.Kind.VIEW || relation.declared().query() == null) {
            return Optional.empty();
        }
        Source source = Lexer.statement(relation.viewSql().orElseThrow());
        return parsed(source)
                .filter(_ -> !multipliesRows(source))
                .flatMap(query -> of(relation, query, source, catalog))
                .filter(view -> view.columns.size() == relation.columns().size());
    }

    private static Optional<Query> parsed(Source source) {
        try {
            return Parser.parse(source).filter(Query.class::isInstance).map(Query.class::cast);
        } catch (SqlException onlyDuckDbReadsIt) {
            return Optional.empty();
        }
    }

    /** Whether there is a window or a function that returns a set, outside the subqueries of expressions. */
    private static boolean multipliesRows(Source source) {
        TokenCursor in = new TokenCursor(source);
        boolean afterFrom = true;
        while (!in.atEnd()) {
            if (in.at("(") && !afterFrom && in.peek(1).is("select")) {
                in.skip();
                continue;
            }
            Token token = in.next();
            afterFrom = token.is("from") || (afterFrom && token.is("("));
            boolean returnsSet =
                    in.at("(") && Signature.named(token.value()).stream().anyMatch(Signature::returnsSet);
            if (returnsSet || (token.is(")") && in.at("over"))) {
                return true;
            }
        }
        return false;
    }

    private static Optional<UpdatableView> of(Relation view, Query query, Source source, Catalog catalog) {
        List<Relation> uses = catalog.dependencies(view);
        if (query.body() instanceof Query.Nested nested && query.isOnlyBody()) {
            return of(view, nested.query(), source, catalog);
        }
        if (!(query.body() instanceof Query.Select select) || !keepsRows(query, select)) {
            return Optional.empty();
        }
        List<Declarations.Name> known = Relation.namesOf(uses);
        return switch (select.from().getFirst()) {
            case From.Table table
            when table.version() == null && table.sample().isEmpty() ->
                meant(table.name(), uses, catalog).flatMap(input -> {
                    String range = table.rangeName();
                    Layer layer =
                            new Layer(view, source, known, select, range, renamed(input.columnNames(), table.alias()));
                    return of(input, catalog).flatMap(inner -> inner.under(layer));
                });
            // A view's own names for its columns are kept as a query round the one that was written.
            case From.Derived derived ->
                of(view, derived.query(), source, catalog).flatMap(inner -> {
                    List<String> names = inner.layers.getLast().select().items().stream()
                            .map(item -> item.alias() == null ? plainName(item).orElse("") : item.alias())
                            .toList();
                    return inner.under(new Layer(
                            view, source, known, select, derived.alias().name(), renamed(names, derived.alias())));
                });
            default -> Optional.empty();
        };
    }

    private static boolean keepsRows(Query query, Query.Select select) {
        return query.with().tables().isEmpty()
                && query.limit().equals(Query.Limit.NONE)
                && select.from().size() == 1
                && !select.distinct()
                && select.onlyFilters()
                && select.items().stream().noneMatch(item -> item.value() instanceof Expression.Star);
    }

    private static Optional<Relation> meant(List<String> name, List<Relation> uses, Catalog catalog) {
        Predicate<Relation> named = used -> used.name().equals(name.getFirst());
        return name.size() > 1
                ? catalog.relation(name)
                : uses.stream().filter(named).findFirst();
    }

    private static List<String> renamed(List<String> names, From.Alias alias) {
        List<String> renamed = new ArrayList<>(alias.columns());
        renamed.addAll(names.subList(Math.min(renamed.size(), names.size()), names.size()));
        return renamed;
    }

    private static Optional<String> plainName(Query.Item item) {
        return item.value() instanceof Expression.Name name
                ? Optional.of(name.parts().getLast())
                : Optional.empty();
    }

    /** A query with no GROUP BY that shows a plain column can have no aggregate, whether PostgreSQL's or DuckDB's. */
    private Optional<UpdatableView> under(Layer layer) {
        List<Optional<Attribute>> shown = layer.select().items().stream()
                .map(item -> plainName(item)
                        .map(layer.inputs()::indexOf)
                        .filter(index -> index >= 0)
                        .flatMap(columns::get))
                .toList();
        List<Layer> all = new ArrayList<>(layers);
        all.add(layer);
        return Optional.of(new UpdatableView(table, all, shown))
                .filter(_ -> shown.stream().anyMatch(Optional::isPresent));
    }
}
