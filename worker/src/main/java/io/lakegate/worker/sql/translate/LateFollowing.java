package io.lakegate.worker.sql.translate;

import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.rules.Postponed;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Definition;
import io.lakegate.worker.sql.syntax.Definition.Action;
import io.lakegate.worker.sql.syntax.DefinitionParser;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Points views at a relation that the transaction renamed earlier, when another may already have its old name. */
record LateFollowing(Declarations.Name from, Place to) {
    private static final Set<String> BLIND_TO_VIEWS = Set.of("comment", "grant", "revoke", "analyze");

    static boolean postpones(Targets targets, List<Relation> views, Place from, Place to) {
        if (views.isEmpty()
                || views.stream()
                        .anyMatch(view -> Oids.isOfSession(view.oid())
                                || view.declared().uses().isEmpty())) {
            return false;
        }
        LateFollowing following = new LateFollowing(new Declarations.Name(from.schema(), from.name()), to);
        Source source = targets.context().source();
        return from.schema().equals(to.schema())
                && targets.context()
                        .typing()
                        .environment()
                        .postpone(new Postponed(
                                views.stream()
                                        .map(view -> Oids.lakeId(view.oid()))
                                        .toList(),
                                statement -> following.mayWait(statement, targets),
                                engine -> targets.translated(source, following::follow)
                                        .run(engine)));
    }

    /** It may while a relation that no view reads takes over the old name. */
    private boolean mayWait(Source statement, Targets targets) {
        if (new TokenCursor(statement).atWord(BLIND_TO_VIEWS)) {
            return true;
        }
        Optional<Definition> definition = statement.tokens().getFirst().is("alter")
                ? Translator.tolerating(() -> DefinitionParser.parse(statement))
                : Optional.empty();
        if (!(definition.orElse(null) instanceof Definition.Alter alter)
                || !alter.actions().equals(List.of(new Action.Rename(from.name())))) {
            return false;
        }
        Targets now = Targets.of(targets.context(), targets.alias(), targets.evaluator());
        return now.catalog()
                .relation(alter.name().parts())
                .filter(successor -> !now.place(successor).equals(to)
                        && new Dependents(now).of(successor).isEmpty())
                .isPresent();
    }

    private void follow(Targets targets) {
        for (Relation view : targets.catalog().relations()) {
            if (view.kind().hasQuery() && view.declared().uses().contains(from)) {
                follow(targets, view);
            }
        }
    }

    private void follow(Targets targets, Relation view) {
        List<String> before = List.of(from.schema(), from.name());
        List<String> after = List.of(to.schema(), to.name());
        UnaryOperator<List<String>> known = Reads.among(view.declared().uses());
        StoredQuery query = StoredQuery.of(
                targets, Lexer.statements(view.viewSql().orElseThrow()).getFirst(), written -> {
                    List<String> name = known.apply(written);
                    return name.subList(Math.max(0, name.size() - 2), name.size())
                                    .equals(before)
                            ? after
                            : name;
                });
        QueryText text = query.pinned();
        query.reads().uses().stream()
                .filter(use -> use.name().equals(after))
                .forEach(use -> text.retarget(
                        use.written(),
                        to.schema(),
                        to.name(),
                        use.written().alias().columns()));
        Views.redefine(
                targets,
                view,
                targets.place(view),
                text.text(),
                Targets.names(query.relations()),
                Views.columnNames(view));
    }
}
