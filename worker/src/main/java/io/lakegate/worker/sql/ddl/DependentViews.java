package io.lakegate.worker.sql.ddl;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.query.Output;
import io.lakegate.worker.sql.query.QueryText;
import io.lakegate.worker.sql.query.ViewDependencies;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Relation;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Finds the views that read a relation, and keeps them right when it changes. */
final class DependentViews {
    private final DdlContext ddl;
    private final Map<Long, List<Relation>> readers = new HashMap<>();

    DependentViews(DdlContext ddl) {
        this.ddl = ddl;
        for (Relation view : ddl.catalog().relations()) {
            if (view.kind().hasQuery() && view.origin().isWritable()) {
                ddl.catalog().dependencies(view).stream()
                        .filter(read -> !view.declared().uses().isEmpty() || !definesCommonTable(view, read.name()))
                        .forEach(read -> readers.computeIfAbsent(read.oid(), _ -> new ArrayList<>())
                                .add(view));
            }
        }
    }

    /** Where a view's record names no relations, they are guessed from its words. */
    private static boolean definesCommonTable(Relation view, String name) {
        TokenCursor in = TokenCursor.of(view.viewSql().orElseThrow());
        while (!in.atEnd()) {
            if (in.next().value().equals(name) && !in.at(".")) {
                int after = in.index();
                in.skipParentheses();
                if (in.at("as", "(") || in.at("as", "materialized") || in.at("as", "not")) {
                    return true;
                }
                in.moveTo(after);
            }
        }
        return false;
    }

    List<Relation> of(Relation relation) {
        return readers.getOrDefault(relation.oid(), List.of());
    }

    List<Relation> ofColumn(Relation relation, Attribute column) {
        int index = relation.columns().indexOf(column);
        return of(relation).stream()
                .filter(view -> traced(view, relation)
                        .map(query -> query.readsColumn(relation, index))
                        .orElseGet(() -> mentions(view, column)))
                .toList();
    }

    private static boolean mentions(Relation view, Attribute column) {
        return Lexer.statement(view.viewSql().orElseThrow()).tokens().stream()
                .anyMatch(token -> token.isName() && token.value().equalsIgnoreCase(column.name()));
    }

    /** Empty if only DuckDB can read the query, or the part of it that names the relation. */
    private Optional<StoredQuery> traced(Relation view, Relation relation) {
        try {
            return Optional.of(StoredQuery.of(ddl, view))
                    .filter(query -> !query.usesOf(relation).isEmpty());
        } catch (SqlException e) {
            if (e.state() == SqlState.QUERY_CANCELED) {
                throw e;
            }
            return Optional.empty();
        }
    }

    /** The order in which to make views again, since none can be read until those under it have followed a change. */
    static List<Relation> lowestFirst(Catalog catalog, List<Relation> views) {
        return views.stream()
                .sorted(Comparator.comparingInt(view -> under(catalog, view, new HashSet<>())))
                .toList();
    }

    /** How many views it reads at any depth, which is more than any of those does. */
    private static int under(Catalog catalog, Relation view, Set<Long> seen) {
        for (Relation read : catalog.dependencies(view)) {
            if (read.kind().hasQuery() && seen.add(read.oid())) {
                under(catalog, read, seen);
            }
        }
        return seen.size();
    }

    /** Call it in the stage that moves the relation, after adding that stage's own further stages. */
    void followMove(Relation relation, QualifiedName to) {
        if (ViewRebinding.defers(ddl, of(relation), ddl.qualify(relation), to)) {
            return;
        }
        for (Relation view : lowestFirst(ddl.catalog(), of(relation))) {
            follow(view, relation, to, use -> use.mention().alias().columns());
        }
    }

    /** Translates the views over a relation again, at any depth, after the scale of one of its numerics has changed. */
    void followTypes(Relation relation) {
        List<Relation> views = new ArrayList<>(List.of(relation));
        for (int i = 0; i < views.size(); i++) {
            of(views.get(i)).stream()
                    .filter(view -> view.kind() == Relation.Kind.VIEW && !views.contains(view))
                    .forEach(views::add);
        }
        for (Relation view : lowestFirst(ddl.catalog(), views.subList(1, views.size()))) {
            String text = view.declared().query();
            if (text != null) {
                QualifiedName name = ddl.qualify(view);
                ddl.locks().record(name.record());
                ddl.then(
                        name,
                        (next, now) -> new Views(next)
                                .redefine(now, name, now.viewSql().orElseThrow(), next.uses(now), now.columnNames()));
            }
        }
    }

    /** The query goes on using the column's old name, which it gets as an alias. */
    void followRename(Relation relation, Attribute column) {
        int index = relation.columns().indexOf(column);
        for (Relation view : lowestFirst(ddl.catalog(), ofColumn(relation, column))) {
            follow(view, relation, ddl.qualify(relation), use -> {
                int count = Math.max(index + 1, use.mention().alias().columns().size());
                return use.range().columns().stream()
                        .limit(count)
                        .map(Output::name)
                        .toList();
            });
        }
    }

    /** Aliases go by position, so the later ones must move up. */
    void followDrop(Relation relation, Attribute column, Collection<Relation> dropped) {
        int index = relation.columns().indexOf(column);
        for (Relation view : lowestFirst(ddl.catalog(), of(relation))) {
            boolean hasAliases = !dropped.contains(view)
                    && traced(view, relation).stream()
                            .flatMap(query -> query.usesOf(relation).stream())
                            .anyMatch(use -> !use.mention().alias().columns().isEmpty());
            if (hasAliases) {
                follow(view, relation, ddl.qualify(relation), use -> {
                    List<String> aliases = use.mention().alias().columns();
                    return IntStream.range(0, aliases.size())
                            .filter(i -> i != index)
                            .mapToObj(aliases::get)
                            .toList();
                });
            }
        }
    }

    private void follow(
            Relation view, Relation relation, QualifiedName to, Function<ViewDependencies.Use, List<String>> aliases) {
        ddl.locks().record(ddl.qualify(view).record());
        StoredQuery query = traced(view, relation).orElse(null);
        if (query == null) {
            String why = " cannot follow this change, because only DuckDB can read its query: create it again";
            ddl.script().notice(SqlState.WARNING, ddl.describe(view) + why);
            return;
        }
        QueryText text = query.pinned();
        query.usesOf(relation).forEach(use -> text.retarget(use.mention(), to.schema(), to.name(), aliases.apply(use)));
        List<Declarations.Name> uses = ddl.catalog().dependencies(view).stream()
                .map(read -> read.oid() == relation.oid() ? to : ddl.qualify(read))
                .map(target -> new Declarations.Name(target.schema(), target.name()))
                .toList();
        List<String> names = view.columnNames();
        ddl.then(next -> new Views(next).redefine(view, next.qualify(view), text.text(), uses, names));
    }
}
