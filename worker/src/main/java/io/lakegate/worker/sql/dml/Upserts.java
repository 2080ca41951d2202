package io.lakegate.worker.sql.dml;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.change.ChangedTable;
import io.lakegate.worker.sql.change.RowChange;
import io.lakegate.worker.sql.change.RowCheck;
import io.lakegate.worker.sql.change.Subplan;
import io.lakegate.worker.sql.change.UniqueKey;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.declared.Generation;
import io.lakegate.worker.sql.declared.Privilege;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.query.Expressions;
import io.lakegate.worker.sql.query.Output;
import io.lakegate.worker.sql.query.RangeVariable;
import io.lakegate.worker.sql.query.Scope;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.Statement;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** ON CONFLICT, as a second subplan over the rows that the INSERT proposes. */
record Upserts(WriteTarget target, RowChange proposed) {
    private static final String EXCLUDED = "excluded";
    private static final String PROPOSED = "@proposed";
    private static final Sql NUMBER = Sql.name("@number");

    RowChange resolve(Statement.Conflict conflict) {
        List<Constraint> arbiters = arbiters(conflict);
        return conflict.assignments().isEmpty() ? doNothing(arbiters) : doUpdate(conflict, arbiters.getFirst());
    }

    private List<Constraint> arbiters(Statement.Conflict conflict) {
        List<Constraint> keys = keys();
        String name = conflict.constraint();
        if (name != null) {
            Constraint named = target.table().constraints().stream()
                    .filter(constraint -> constraint.kind().isConstraint()
                            && constraint.name().equals(name))
                    .findFirst()
                    .orElseThrow(() -> SqlState.UNDEFINED_OBJECT.error(
                            "constraint \"%s\" for table \"%s\" does not exist",
                            name, target.table().name()));
            if (!named.kind().isKey()) {
                throw SqlState.WRONG_OBJECT_TYPE.error("constraint in ON CONFLICT clause has no associated index");
            }
            keys = List.of(named);
            target.guard()
                    .require(
                            Privilege.SELECT,
                            named.columns().stream()
                                    .map(target.table()::requireColumn)
                                    .toList());
        } else if (!conflict.parts().isEmpty()) {
            keys = inferred(conflict);
        } else if (!conflict.assignments().isEmpty()) {
            String message = "ON CONFLICT DO UPDATE requires inference specification or constraint name";
            SqlException error = target.context().error(SqlState.SYNTAX_ERROR, message, conflict.at());
            throw error.withHint("For example, ON CONFLICT (column_name).");
        }
        if (keys.stream().anyMatch(key -> key.status().deferrable())) {
            throw SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE.error(
                    "ON CONFLICT does not support deferrable unique constraints/exclusion constraints as arbiters");
        }
        return keys;
    }

    /** They serve ON CONFLICT even where they are not enforced. */
    private List<Constraint> keys() {
        return target.table().constraints().stream()
                .filter(constraint -> constraint.kind().isKey())
                .toList();
    }

    /** Two expressions are the same if their translations are. A partial index needs its predicate among those given. */
    private List<Constraint> inferred(Statement.Conflict conflict) {
        Typing typing = target.context().typing();
        Expressions expressions = new Expressions(target.context(), target.scope());
        RuleTranslator translator = target.translator();
        Set<String> parts =
                texts(conflict.parts(), part -> translator.keyPart(typing.settled(expressions.value(part))));
        List<Expression> given =
                new ArrayList<>(Stream.ofNullable(conflict.predicate()).toList());
        if (conflict.predicate() instanceof Expression.Junction all
                && all.word().equals("AND")) {
            given.addAll(all.operands());
        }
        Set<String> implied =
                texts(given, test -> expressions.as(SqlType.BOOL, test, "WHERE").sql());
        RangeVariable row = target.range();
        List<Constraint> found = keys().stream()
                .filter(key -> parts.equals(texts(translator.key(key, row).parts(), Sql::sql)))
                .filter(key -> key.condition() == null
                        || implied.contains(translator
                                .expressions()
                                .condition(key.condition(), row)
                                .text()))
                .sorted(Comparator.comparing(key -> key.condition() != null))
                .toList();
        if (found.isEmpty()) {
            throw SqlState.INVALID_COLUMN_REFERENCE.error(
                    "there is no unique or exclusion constraint matching the ON CONFLICT specification");
        }
        return found;
    }

    private static <T> Set<String> texts(List<T> items, Function<T, Sql> form) {
        return items.stream().map(form).map(Sql::text).collect(Collectors.toSet());
    }

    private Sql numbered(Sql alias) {
        return Sql.of(
                "(SELECT *, row_number() OVER () AS $1 FROM $2) AS $3", NUMBER, Sql.name(proposed.subplan()), alias);
    }

    private RowChange doNothing(List<Constraint> arbiters) {
        if (arbiters.isEmpty()) {
            return proposed;
        }
        RuleTranslator translator = target.translator();
        List<UniqueKey> keys = arbiters.stream()
                .map(key -> translator.key(key, translator.row()))
                .toList();
        Sql numbered = numbered(ChangedTable.ROW);
        Sql free = Sql.join(" AND ", keys, key -> {
            Sql ours = Sql.of("SELECT $1, $2 FROM $3 WHERE $4", NUMBER, key.selectList(), numbered, key.applies());
            Sql joined = Sql.of("($1) AS _new JOIN ($2) AS _old ON $3", ours, key.of(translator.sql()), key.matches());
            return Sql.of("$1 NOT IN (SELECT $1 FROM $2)", NUMBER, joined);
        });
        Sql candidates = Sql.of("$1 WHERE $2", numbered, free);
        UniqueKey only = keys.getFirst();
        Sql taken = keys.size() == 1
                ? Sql.of("$1 QUALIFY NOT $2 OR $3 = $4", candidates, only.applies(), NUMBER, firstWithKey(only))
                : Sql.of("$1 WHERE $2 IN ($3)", numbered, NUMBER, firstComers(keys, candidates));
        String name = target.context().changes().nextName();
        Sql rows = Sql.of(
                "SELECT $1$2 FROM $3 ORDER BY $4",
                Sql.names(target.table().columnNames()),
                target.statementNumber(),
                taken,
                NUMBER);
        target.context().changes().add(new Subplan(name, rows, List.of(), null));
        Set<String> settled = arbiters.stream().map(Constraint::name).collect(Collectors.toSet());
        return new RowChange(proposed.target(), name, proposed.actions(), List.of(), settled);
    }

    private static Sql firstWithKey(UniqueKey key) {
        return Sql.of("min($1) OVER (PARTITION BY $2, $3)", NUMBER, key.applies(), Sql.list(key.parts()));
    }

    /**
     * A row that is skipped for one key does not take the place of a later one in another. So each round takes the rows
     * that are first in all their keys, and drops those that meet them.
     */
    private static Sql firstComers(List<UniqueKey> keys, Sql candidates) {
        List<Sql> groups = new ArrayList<>();
        List<Sql> first = new ArrayList<>();
        List<Sql> met = new ArrayList<>();
        for (UniqueKey key : keys) {
            Sql group = Sql.of("_g$1", Sql.number(groups.size()));
            groups.add(
                    Sql.of("CASE WHEN $1 THEN $2 ELSE $3 END AS $4", key.applies(), firstWithKey(key), NUMBER, group));
            first.add(Sql.of("_n = min(_n) OVER (PARTITION BY $1)", group));
            met.add(Sql.of("bool_or(_won) OVER (PARTITION BY $1)", group));
        }
        return Sql.of("""
                WITH RECURSIVE _rounds AS (SELECT $1 AS _n, $2, false AS _won FROM $3 UNION ALL \
                SELECT * FROM (SELECT * REPLACE ($4 AS _won) FROM _rounds WHERE NOT _won) QUALIFY _won OR NOT ($5)) \
                SELECT _n FROM _rounds WHERE _won""", NUMBER, Sql.list(groups), candidates, Sql.join(" AND ", first), Sql.join(" OR ", met));
    }

    /** Whether a column of the key is only set to the value that conflicted with it. */
    private static boolean restates(Statement.Conflict conflict, Constraint arbiter, String column) {
        return arbiter.keysPlainColumns()
                && conflict.assignments().stream()
                        .anyMatch(set -> set.subscripts().isEmpty()
                                && set.columns().getFirst().parts().equals(List.of(column))
                                && set.value() instanceof Expression.Name name
                                && name.parts().equals(List.of(EXCLUDED, column)));
    }

    private RowChange doUpdate(Statement.Conflict conflict, Constraint arbiter) {
        RuleTranslator translator = target.translator();
        RangeVariable excluded = translator.range(EXCLUDED, EXCLUDED);
        RangeVariable visible = target.visible(excluded);
        // A view may not show all the columns that are inserted.
        RangeVariable whole = translator.range(PROPOSED, EXCLUDED);
        Scope scope = target.scope().add(List.of(visible, whole), visible.columns());
        UniqueKey theirs = translator.key(arbiter, target.range());
        UniqueKey ours = translator.key(arbiter, excluded);
        List<Sql> on =
                new ArrayList<>(arbiter.condition() == null ? List.of() : List.of(theirs.applies(), ours.applies()));
        for (int i = 0; i < ours.parts().size(); i++) {
            Sql part = ours.parts().get(i);
            on.add(Sql.of("$1 $2 $3", part, ours.equality(), theirs.parts().get(i)));
        }
        Branches branches = new Branches(target, CarriedColumns.after(target, scope));
        Map<String, Sql> inserted = branches.scope(false).range(PROPOSED).orElseThrow().columns().stream()
                .collect(Collectors.toMap(
                        Output::name,
                        column -> translator.restored(
                                column.value(), target.table().requireColumn(column.name()))));
        branches.add(Sql.of("$1 IS NULL", branches.locator().position()), RowChange.Action.INSERT, inserted);
        // Before the statement's own condition can look at the row.
        Sql always = Sql.bool(true);
        Sql mayUpdate = target.guard().demanding(always, Privilege.UPDATE, target.range(), "new");
        if (!mayUpdate.equals(always)) {
            branches.skip(Sql.of("NOT $1", mayUpdate));
        }
        Map<String, Sql> assignments = target.assignments(conflict.assignments(), branches.scope(true));
        Expressions expressions = new Expressions(target.context(), scope);
        Sql wanted = conflict.where() == null
                ? Sql.of("true")
                : expressions.as(SqlType.BOOL, conflict.where(), "WHERE").sql();
        branches.add(wanted, RowChange.Action.UPDATE, assignments);
        Sql found = branches.found(
                Sql.of(", $1, $2 AS _applies, $3", NUMBER, ours.applies(), ours.selectList()),
                Sql.of("$1 LEFT JOIN $2 ON $3", numbered(Sql.name(EXCLUDED)), target.sql(), Sql.join(" AND ", on)));
        Sql first = Sql.of("min(CASE WHEN $1 IS NOT NULL THEN $2 END)", Branches.BRANCH, NUMBER);
        RowCheck repeat = new RowCheck(
                Sql.of("_applies AND $1 > $2 OVER (PARTITION BY _applies, $3)", NUMBER, first, ours.names()),
                _ -> SqlState.CARDINALITY_VIOLATION
                        .error("ON CONFLICT DO UPDATE command cannot affect row a second time")
                        .withHint(
                                "Ensure that no rows proposed for insertion within the same command have duplicate constrained values."));
        if (target.context().changes().batch().isPresent()) {
            repeat =
                    Batches.overlap(Sql.of("_applies AND count(*) OVER (PARTITION BY _applies, $1) > 1", ours.names()));
        }
        Map<String, Generation> generated = target.table().declared().generations();
        boolean keepsKey = arbiter.columns().stream()
                .noneMatch(name -> (assignments.containsKey(name) && !restates(conflict, arbiter, name))
                        || generated.containsKey(name));
        Set<String> settled = keepsKey ? Set.of(arbiter.name()) : Set.of();
        return branches.stage(found, repeat, Sql.of(" ORDER BY $1", NUMBER), false, settled);
    }
}
