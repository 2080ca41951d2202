package io.lakegate.worker.sql.dml;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.change.ChangePlan;
import io.lakegate.worker.sql.change.FastPath;
import io.lakegate.worker.sql.change.Locator;
import io.lakegate.worker.sql.change.RowChange;
import io.lakegate.worker.sql.change.RowChange.Action;
import io.lakegate.worker.sql.change.RowCheck;
import io.lakegate.worker.sql.declared.Privilege;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.query.ChangePlanner;
import io.lakegate.worker.sql.query.Context;
import io.lakegate.worker.sql.query.Expressions;
import io.lakegate.worker.sql.query.FromClauses;
import io.lakegate.worker.sql.query.Queries;
import io.lakegate.worker.sql.query.QueryRows;
import io.lakegate.worker.sql.query.Scope;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Query;
import io.lakegate.worker.sql.syntax.Statement;
import io.lakegate.worker.sql.syntax.Statement.MergeAction;
import io.lakegate.worker.sql.types.SqlType;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** UPDATE, DELETE and MERGE, and the way to INSERT. A write's rows are those of RETURNING. */
public final class Writes {

    private final Context context;
    private final WriteTarget target;
    private final Scope scope;
    private final Expressions expressions;

    private Writes(WriteTarget target) {
        this.target = target;
        context = target.context();
        scope = target.scope();
        expressions = new Expressions(context, scope);
        scope.withRowKey(() -> {
            Locator row = Locator.of(target.table(), Sql.name(target.range().name()));
            return Sql.of("hash($1, $2)", row.file(), row.position());
        });
    }

    public static QueryRows translate(Context context, Statement statement, @Nullable Scope outer) {
        return switch (statement) {
            case Query query -> Queries.translate(context, query, outer);
            case Statement.Insert insert -> {
                Statement.Conflict conflict = insert.conflict();
                boolean updates = conflict != null && !conflict.assignments().isEmpty();
                Set<Action> actions = updates ? Set.of(Action.INSERT, Action.UPDATE) : Set.of(Action.INSERT);
                yield guarded(
                        new WriteTarget(context, insert.with(), insert.target(), outer, actions, conflict != null),
                        target -> new Inserts(target).insert(insert));
            }
            case Statement.Update update ->
                guarded(
                        new WriteTarget(context, update.with(), update.target(), outer, Set.of(Action.UPDATE), true),
                        target -> new Writes(target).update(update));
            case Statement.Delete delete ->
                guarded(
                        new WriteTarget(context, delete.with(), delete.target(), outer, Set.of(Action.DELETE), true),
                        target -> new Writes(target).delete(delete));
            case Statement.Merge merge ->
                guarded(
                        new WriteTarget(context, merge.with(), merge.target(), outer, actionsOf(merge), true),
                        target -> new Writes(target).merge(merge));
        };
    }

    private static QueryRows guarded(WriteTarget target, Function<WriteTarget, QueryRows> write) {
        QueryRows rows = write.apply(target);
        target.guard().finish();
        return rows;
    }

    private static Set<Action> actionsOf(Statement.Merge merge) {
        return merge.actions().stream()
                .flatMap(when -> switch (when.action()) {
                    case MergeAction.Nothing _ -> Stream.<Action>empty();
                    case MergeAction.Add _ -> Stream.of(Action.INSERT);
                    case MergeAction.Change _ -> Stream.of(Action.UPDATE);
                    case MergeAction.Remove _ -> Stream.of(Action.DELETE);
                })
                .collect(Collectors.toSet());
    }

    private QueryRows update(Statement.Update update) {
        List<Sql> from = new FromClauses(context, target.outer(), scope).addAll(update.from());
        target.finding(Action.UPDATE);
        Sql where = target.where(scope, update.where());
        Map<String, Sql> values = target.assignments(update.assignments(), scope);
        Sql sets = Sql.list(values.entrySet(), set -> Sql.of("$1 = $2", Sql.name(set.getKey()), set.getValue()));
        Sql direct = Sql.of("UPDATE $1 SET $2$3$4", target.sql(), sets, Sql.clause("FROM", from), where);
        // If a subquery of an UPDATE reads a common table twice, DuckDB scans a column twice with one reader, and
        // fails.
        if (update.returning().isEmpty()
                && target.rules().allow(FastPath.DIRECT_UPDATE, values::containsKey)
                && !context.changes().hasNestedWith()
                && runsDirectly(direct, where)) {
            return target.direct(direct);
        }
        CarriedColumns others = CarriedColumns.after(target, scope);
        Branches branches = new Branches(target, others);
        branches.add(Sql.bool(true), Action.UPDATE, target.assignments(update.assignments(), branches.scope(true)));
        return staged(branches, from, where, update.returning(), others);
    }

    private QueryRows delete(Statement.Delete delete) {
        List<Sql> using = new FromClauses(context, target.outer(), scope).addAll(delete.using());
        target.finding(Action.DELETE);
        Sql where = target.where(scope, delete.where());
        // With USING, DuckLake counts a row once for each of its partners.
        Sql test = using.isEmpty() ? where : Sql.of(" WHERE EXISTS (SELECT 1 FROM $1$2)", Sql.list(using), where);
        Sql direct = Sql.of("DELETE FROM $1$2", target.sql(), test);
        if (delete.returning().isEmpty()
                && target.rules().allow(FastPath.DIRECT_DELETE)
                && runsDirectly(direct, test)) {
            return target.direct(direct);
        }
        CarriedColumns others = CarriedColumns.after(target, scope);
        Branches branches = new Branches(target, others);
        branches.add(Sql.bool(true), Action.DELETE, Map.of());
        return staged(branches, using, where, delete.returning(), others);
    }

    /** For a statement that DuckDB could run. That locks all the table's rows, so it is not for one that picks some. */
    private boolean runsDirectly(Sql direct, Sql where) {
        ChangePlanner changes = context.changes();
        if (changes.takes(direct)) {
            return false;
        }
        if (changes.mode() == ChangePlanner.Mode.NEEDED || where.size() == 0 || !target.suitsWriteSet()) {
            return true;
        }
        if (!direct.isVolatile()) {
            changes.note(ChangePlan.Trait.HAS_DIRECT_FORM);
        }
        return false;
    }

    /** Of a row's several partners, any one counts. */
    private QueryRows staged(
            Branches branches, List<Sql> partners, Sql where, List<Query.Item> returning, CarriedColumns others) {
        if (partners.isEmpty() && context.changes().readsNothing()) {
            context.changes().note(ChangePlan.Trait.ROW_BY_ROW);
        }
        Sql joined = Sql.join("", partners, partner -> Sql.of(", $1", partner));
        Sql found = branches.found(Sql.empty(), Sql.concat(target.sql(), joined, where));
        Sql once = partners.isEmpty() ? found : Sql.of("SELECT DISTINCT ON ($1) * FROM ($2)", Locator.NAMES, found);
        return target.returning(
                branches.stage(once, null, Sql.empty(), !returning.isEmpty(), Set.of()), returning, others);
    }

    private QueryRows merge(Statement.Merge merge) {
        if (target.named().kind() == Relation.Kind.VIEW) {
            throw SqlState.FEATURE_NOT_SUPPORTED
                    .error(
                            "cannot execute MERGE on relation \"%s\"",
                            target.named().name())
                    .withDetail("This operation is not supported for views.");
        }
        target.hideRows(Privilege.SELECT);
        target.guard().clearAllPolicies(target.range());
        // A row that has no match has only the source's columns.
        Scope sourceOnly = new Scope(target.outer());
        FromClauses from = new FromClauses(context, target.outer(), sourceOnly);
        Sql source = from.addAll(List.of(merge.source())).getFirst();
        scope.addAll(sourceOnly);
        Sql on = expressions.condition("ON", merge.on());
        Branches branches = new Branches(target, CarriedColumns.after(target, scope));
        Sql position = branches.locator().position();
        Set<Statement.Match> matches =
                merge.actions().stream().map(Statement.MergeWhen::match).collect(Collectors.toSet());
        boolean bySource = matches.contains(Statement.Match.NO_SOURCE);
        Set<Statement.Match> exhausted = EnumSet.noneOf(Statement.Match.class);
        for (Statement.MergeWhen when : merge.actions()) {
            if (exhausted.contains(when.match())) {
                throw SqlState.SYNTAX_ERROR.error("unreachable WHEN clause specified after unconditional WHEN clause");
            }
            if (when.condition() == null) {
                exhausted.add(when.match());
            }
            Sql match = switch (when.match()) {
                case BOTH ->
                    Sql.of("$1 IS NOT NULL$2", position, bySource ? Sql.of(" AND _source.present") : Sql.empty());
                case NO_TARGET -> Sql.of("$1 IS NULL", position);
                case NO_SOURCE -> Sql.of("_source.present IS NULL");
            };
            Expressions visible =
                    when.match() == Statement.Match.NO_TARGET ? new Expressions(context, sourceOnly) : expressions;
            // DuckDB may evaluate the operands of AND in any order.
            Sql test = when.condition() == null
                    ? match
                    : Sql.of("CASE WHEN $1 THEN $2 END", match, visible.as(SqlType.BOOL, when.condition(), "WHEN"));
            addBranch(branches, when.action(), test);
        }
        Sql kind = Sql.word(matches.contains(Statement.Match.NO_TARGET) ? "LEFT" : "INNER");
        Sql joined = bySource
                ? Sql.of("($1 CROSS JOIN (SELECT true AS present) AS _source) FULL JOIN", source)
                : Sql.of("$1 $2 JOIN", source, kind);
        Sql partners = Sql.of("count($1) OVER (PARTITION BY $2)", Branches.BRANCH, Locator.NAMES);
        RowCheck repeat = new RowCheck(
                Sql.of("$1 IS NOT NULL AND $2 > 1", Locator.POSITION, partners),
                _ -> SqlState.CARDINALITY_VIOLATION
                        .error("MERGE command cannot affect row a second time")
                        .withHint("Ensure that not more than one source row matches any one target row."));
        boolean changesRows = !matches.equals(Set.of(Statement.Match.NO_TARGET));
        Sql found = branches.found(Sql.empty(), Sql.of("$1 $2$3", joined, target.sql(), on));
        RowChange change = branches.stage(found, changesRows ? repeat : null, Sql.empty(), false, Set.of());
        return target.returning(change, List.of(), CarriedColumns.NONE);
    }

    private Sql demanding(Sql test, Privilege command) {
        return target.guard().demanding(test, command, target.range(), "target");
    }

    private void addBranch(Branches branches, MergeAction action, Sql test) {
        switch (action) {
            case MergeAction.Nothing _ -> branches.skip(test);
            case MergeAction.Remove _ -> {
                target.guard().require(Privilege.DELETE, List.of());
                branches.add(demanding(test, Privilege.DELETE), Action.DELETE, Map.of());
            }
            case MergeAction.Change change ->
                branches.add(
                        demanding(test, Privilege.UPDATE),
                        Action.UPDATE,
                        target.assignments(change.assignments(), branches.scope(true)));
            case MergeAction.Add add ->
                branches.add(test, Action.INSERT, new Inserts(target).row(add, branches.scope(false)));
        }
    }
}
