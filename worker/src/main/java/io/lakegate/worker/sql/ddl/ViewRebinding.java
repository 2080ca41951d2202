package io.lakegate.worker.sql.ddl;

import io.lakegate.worker.sql.analysis.Clearance;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.query.QueryText;
import io.lakegate.worker.sql.query.ViewDependencies;
import io.lakegate.worker.sql.rules.DeferredRebinding;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Definition;
import io.lakegate.worker.sql.syntax.Definition.Action;
import io.lakegate.worker.sql.syntax.DefinitionParser;
import io.lakegate.worker.sql.syntax.Keywords;
import io.lakegate.worker.sql.syntax.Parsing;
import io.lakegate.worker.sql.types.Signature;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Points views at a relation that the transaction renamed earlier, when another may already have its old name. */
record ViewRebinding(Declarations.Name from, QualifiedName to) {
    private static final Set<String> BLIND_TO_VIEWS = Set.of("comment", "grant", "revoke", "analyze");
    private static final Set<String> ROW_VERBS = Set.of("select", "with", "insert", "update", "delete", "merge");
    private static final Set<String> DEFINITIONS = Keywords.setOf("""
            pg_depend pg_rewrite pg_views pg_matviews pg_get_viewdef pg_get_ruledef
            views view_table_usage view_column_usage duckdb_views""");

    static boolean defers(DdlContext ddl, List<Relation> views, QualifiedName from, QualifiedName to) {
        if (views.isEmpty()
                || views.stream()
                        .anyMatch(view -> Oids.isOfSession(view.oid())
                                || view.declared().uses().isEmpty())) {
            return false;
        }
        ViewRebinding following = new ViewRebinding(new Declarations.Name(from.schema(), from.name()), to);
        Source source = ddl.context().source();

        DeferredRebinding deferred = new DeferredRebinding(
                statement -> following.mayWait(statement, ddl),
                engine -> ddl.translated(source, following::follow).run(engine));
        return from.schema().equals(to.schema()) && ddl.environment().defer(deferred);
    }

    /** It may while no view is looked at, and while a relation that no view reads takes over the old name. */
    private boolean mayWait(Source statement, DdlContext ddl) {
        if (new TokenCursor(statement).atWord(BLIND_TO_VIEWS)) {
            return true;
        }
        DdlContext now = DdlContext.of(ddl.context(), ddl.alias(), ddl.evaluator());
        if (readsNoView(statement, now.catalog())) {
            return true;
        }
        Optional<Definition> definition = statement.tokens().getFirst().is("alter")
                ? Parsing.tolerating(() -> DefinitionParser.parse(statement))
                : Optional.empty();
        if (!(definition.orElse(null) instanceof Definition.Alter alter)
                || !alter.actions().equals(List.of(new Action.Rename(from.name())))) {
            return false;
        }
        Relation successor = now.catalog().relation(alter.name().parts()).orElse(null);
        return successor != null
                && !now.qualify(successor).equals(to)
                && new DependentViews(now).of(successor).isEmpty();
    }

    /** A new index, or a query or write that names no view, no view's definition and nothing that may be a macro. */
    private static boolean readsNoView(Source statement, Catalog catalog) {
        TokenCursor in = new TokenCursor(statement);
        if (in.at("create", "index") || in.at("create", "unique", "index")) {
            return true;
        }
        if (!in.atWord(ROW_VERBS)) {
            return false;
        }
        Set<String> views = new HashSet<>(DEFINITIONS);
        Set<String> tables = new HashSet<>();
        catalog.relations().stream()
                .filter(relation -> relation.origin() != Relation.Origin.SYSTEM)
                .forEach(relation ->
                        (relation.kind() == Relation.Kind.VIEW ? views : tables).add(Lexer.fold(relation.name())));
        while (!in.atEnd()) {
            Token token = in.next();
            String name = Lexer.fold(token.value());
            boolean keyword = token.kind() == Token.Kind.WORD
                    && !Keywords.quoteIfNeeded(name).equals(name);
            boolean mayBeMacro = in.at("(") && !keyword && !Signature.isBuiltIn(name) && !tables.contains(name);
            if (token.isName() && (views.contains(name) || mayBeMacro)) {
                return false;
            }
        }
        return true;
    }

    /** All transactions lock the views in the same order. */
    private void follow(DdlContext ddl) {
        List<Relation> views = ddl.catalog().relations().stream()
                .filter(view -> view.kind().hasQuery() && view.declared().uses().contains(from))
                .sorted(Comparator.comparing(Relation::schema).thenComparing(Relation::name))
                .toList();
        views.forEach(view -> ddl.locks().record(ddl.qualify(view).record()));
        DependentViews.lowestFirst(ddl.catalog(), views).forEach(view -> ddl.then(ddl.qualify(view), this::follow));
    }

    private void follow(DdlContext ddl, Relation view) {
        List<String> before = List.of(from.schema(), from.name());
        List<String> after = List.of(to.schema(), to.name());
        UnaryOperator<List<String>> known =
                ViewDependencies.among(view.declared().uses());
        UnaryOperator<List<String>> meaning = parsed -> {
            List<String> name = known.apply(parsed);
            return name.subList(Math.max(0, name.size() - 2), name.size()).equals(before) ? after : name;
        };
        StoredQuery query = ddl.typing()
                .clearance()
                .in(
                        Clearance.Mode.TRUSTED,
                        () -> StoredQuery.of(ddl, Lexer.statement(view.viewSql().orElseThrow()), meaning));
        QueryText text = query.pinned();
        query.reads().uses().stream()
                .filter(use -> use.name().equals(after))
                .forEach(use -> text.retarget(use.mention(), to.schema(), to.name()));
        List<Declarations.Name> uses = Relation.namesOf(query.relations());
        new Views(ddl).redefine(view, ddl.qualify(view), text.text(), uses, view.columnNames());
    }
}
