package io.lakegate.worker.sql.dml;

import io.lakegate.worker.sql.change.Locator;
import io.lakegate.worker.sql.change.RowChange;
import io.lakegate.worker.sql.change.RowCheck;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.query.BatchRows;
import io.lakegate.worker.sql.query.Correlations;
import io.lakegate.worker.sql.query.Output;
import io.lakegate.worker.sql.query.RangeVariable;
import io.lakegate.worker.sql.query.Scope;
import io.lakegate.worker.sql.schema.Attribute;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Stages a write that joins the table with other rows, and gives each joined row to one of several branches. MERGE is
 * that in general, and UPDATE, DELETE and ON CONFLICT DO UPDATE are cases of it.
 *
 * <p>An inner query finds the rows and picks their branches, and only the query round it computes values. So a condition
 * or value is evaluated once for a row, and only if its branch is reached.
 */
final class Branches {
    static final Sql BRANCH = Sql.name("@branch");
    private static final String FOUND = "@found";

    private record Branch(RowChange.Action action, Map<String, Sql> values) {}

    private final WriteTarget written;
    private final CarriedColumns old;
    private final CarriedColumns others;
    private final Correlations.RowKey rowKey = new Correlations.RowKey("@row");
    private final List<Sql> tests = new ArrayList<>();
    private final List<Branch> branches = new ArrayList<>();

    Branches(WriteTarget written, CarriedColumns others) {
        this.written = written;
        this.others = others;
        old = new CarriedColumns(
                "@old", List.of(written.range()), written.range().columns());
    }

    Locator locator() {
        return Locator.of(written.table(), Sql.name(written.range().name()));
    }

    /** Where a branch's values are translated. */
    Scope scope(boolean withTable) {
        Scope scope = new Scope(written.outer()).withRowKey(rowKey::column);
        if (withTable) {
            RangeVariable row =
                    written.visible(old.addTo(new Scope(null), FOUND).ranges().getFirst());
            scope.add(List.of(row), row.columns());
        }
        return others.addTo(scope, FOUND);
    }

    /** The test reads the joined row. The values are by the names of their columns. */
    void add(Sql test, RowChange.Action action, Map<String, Sql> values) {
        tests.add(Sql.of("WHEN $1 THEN $2", test, Sql.number(branches.size())));
        branches.add(new Branch(action, values));
    }

    void skip(Sql test) {
        tests.add(Sql.of("WHEN $1 THEN NULL", test));
    }

    /** The inner query. What is added to its select list starts with a comma. */
    Sql found(Sql added, Sql from) {
        Sql branch = Sql.of("CAST(CASE $1 END AS INTEGER) AS $2", Sql.join(" ", tests), BRANCH);
        Sql carried = Sql.concat(locator().selectList(), old.selectList(), others.selectList());
        Sql batch = written.context().changes().batch().map(BatchRows::passedOn).orElse(Sql.empty());
        return Sql.of("SELECT $1, $2$3$4 FROM $5", branch, carried, batch, added, from);
    }

    /**
     * @param repeat refuses a row of the inner query that affects a row of the table for a second time
     * @param order empty, or an ORDER BY clause over the inner query
     * @param returnsOthers whether RETURNING may name the other ranges
     */
    RowChange stage(Sql found, @Nullable RowCheck repeat, Sql order, boolean returnsOthers, Set<String> settled) {
        Set<RowChange.Action> actions = EnumSet.noneOf(RowChange.Action.class);
        Set<String> assigned = new LinkedHashSet<>();
        for (Branch branch : branches) {
            actions.add(branch.action());
            if (branch.action() == RowChange.Action.UPDATE) {
                assigned.addAll(branch.values().keySet());
            }
        }
        Sql repeated = repeat == null ? Sql.of("false") : repeat.violated();
        Sql action = Sql.of("CAST([$1] AS VARCHAR[])[$2 + 1]", Sql.list(branches, Branch::action), BRANCH);
        Sql passed = returnsOthers ? others.passedOn() : written.statementNumber();
        Sql columns = Sql.of("$1, \"@repeated\", $2$3", Locator.NAMES, Sql.list(values(assigned)), passed);
        Sql aliases = Sql.concat(Sql.name(FOUND), Sql.join("", rowKey.item(), key -> Sql.of(", $1", key)));
        Sql from = Sql.of("(SELECT *, $1 AS \"@repeated\" FROM ($2)) AS $3", repeated, found, aliases);
        Sql select = Sql.of("$1SELECT $2 AS $3, $4", written.with(), action, RowChange.ACTION, columns);
        Sql rows = Sql.of("$1 FROM $2 WHERE $3 IS NOT NULL OR \"@repeated\"$4", select, from, BRANCH, order);
        List<RowCheck> checks =
                repeat == null ? List.of() : List.of(new RowCheck(Sql.name("@repeated"), repeat.error()));
        return written.translator().stage(rows, checks, actions, assigned, settled);
    }

    /** The table's columns, and then the old values of those that may change. */
    private List<Sql> values(Set<String> assigned) {
        List<Sql> olds = new ArrayList<>();
        List<Output> before = old.outside(written.range().columns(), FOUND);
        List<Sql> values = new ArrayList<>();
        for (Attribute column : written.table().columns()) {
            List<Sql> cases = new ArrayList<>();
            for (int i = 0; i < branches.size(); i++) {
                Sql value = branches.get(i).values().get(column.name());
                if (value != null) {
                    Sql typed = written.translator().inColumnType(value, column);
                    cases.add(Sql.of("WHEN $1 = $2 THEN $3", BRANCH, Sql.number(i), typed));
                }
            }
            Sql kept = written.translator().restored(before.get(values.size()).value(), column);
            Sql value = cases.isEmpty() ? kept : Sql.of("CASE $1 ELSE $2 END", Sql.join(" ", cases), kept);
            values.add(Sql.of("$1 AS $2", value, Sql.name(column.name())));
            if (assigned.contains(column.name()) || column.generated()) {
                olds.add(Sql.of("$1 AS $2", kept, RowChange.old(column.name())));
            }
        }
        values.addAll(olds);
        return values;
    }
}
