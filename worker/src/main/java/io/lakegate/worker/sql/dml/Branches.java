package io.lakegate.worker.sql.dml;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.sql.change.ChangedTable;
import io.lakegate.worker.sql.change.Locator;
import io.lakegate.worker.sql.change.RowChange;
import io.lakegate.worker.sql.change.RowCheck;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.query.Correlations;
import io.lakegate.worker.sql.query.Output;
import io.lakegate.worker.sql.query.Range;
import io.lakegate.worker.sql.query.Scope;
import io.lakegate.worker.sql.schema.Attribute;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Stages a write that joins the table with other rows, and gives each joined row to one of several branches. MERGE is
 * that in general, and UPDATE, DELETE and ON CONFLICT DO UPDATE are cases of it.
 *
 * <p>An inner query finds the rows and picks their branches, and only the query round it computes values. So a condition
 * or value is evaluated once for a row, and only if its branch is reached.
 */
final class Branches {
    static final String BRANCH = "\"@branch\"";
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
            Range row =
                    written.visible(old.addTo(new Scope(null), FOUND).ranges().getFirst());
            scope.add(List.of(row), row.columns());
        }
        return others.addTo(scope, FOUND);
    }

    /** The test reads the joined row. */
    void add(Sql test, RowChange.Action action, List<WriteTarget.ColumnValue> settings) {
        Map<String, Sql> values = new LinkedHashMap<>();
        settings.forEach(setting -> values.put(setting.column().name(), setting.value()));
        tests.add(Sql.of("WHEN $1 THEN $2", test, Sql.number(branches.size())));
        branches.add(new Branch(action, values));
    }

    void skip(Sql test) {
        tests.add(Sql.of("WHEN $1 THEN NULL", test));
    }

    /** The inner query. What is added to its select list starts with a comma. */
    Sql found(Sql added, Sql from) {
        return Sql.of(
                "SELECT CAST(CASE $1 END AS INTEGER) AS $2, $3$4$5$6 FROM $7",
                Sql.join(" ", tests),
                Sql.of(BRANCH),
                locator().selectList(),
                old.selectList(),
                others.selectList(),
                added,
                from);
    }

    /** A row that has this test true in the inner query is refused with the error. */
    record Repeat(Sql test, Supplier<SqlException> error) {}

    /**
     * @param order empty, or an ORDER BY clause over the inner query
     * @param returnsOthers whether RETURNING may name the other ranges
     */
    RowChange stage(Sql found, @Nullable Repeat repeat, Sql order, boolean returnsOthers, Set<String> settled) {
        Set<RowChange.Action> actions = EnumSet.noneOf(RowChange.Action.class);
        Set<String> assigned = new LinkedHashSet<>();
        List<Sql> names = new ArrayList<>();
        for (Branch branch : branches) {
            actions.add(branch.action());
            names.add(branch.action().sql());
            if (branch.action() == RowChange.Action.UPDATE) {
                assigned.addAll(branch.values().keySet());
            }
        }
        if (actions.contains(RowChange.Action.UPDATE)) {
            assigned.addAll(written.table().declared().generations().keySet());
        }
        Sql repeated = repeat == null ? Sql.of("false") : repeat.test();
        Sql rows = Sql.of(
                "$1SELECT CAST([$2] AS VARCHAR[])[$3 + 1] AS $4, $5 FROM ($6) AS $7 WHERE $3 IS NOT NULL OR \"@repeated\"$8",
                written.with(),
                Sql.list(names),
                Sql.of(BRANCH),
                Sql.of(RowChange.ACTION),
                Sql.of(
                        "$1, \"@repeated\", $2$3",
                        Sql.of(Locator.NAMES),
                        Sql.list(values()),
                        returnsOthers ? others.passedOn() : Sql.empty()),
                Sql.of("SELECT *, $1 AS \"@repeated\" FROM ($2)", repeated, found),
                Sql.join(
                        ", ",
                        Stream.concat(Stream.of(Sql.name(FOUND)), rowKey.item().stream())
                                .toList()),
                order);
        List<RowCheck> faults = new ArrayList<>();
        if (repeat != null) {
            faults.add(new RowCheck(Sql.of("\"@repeated\""), _ -> repeat.error().get()));
        }
        boolean inserts = actions.contains(RowChange.Action.INSERT);
        if (inserts || actions.contains(RowChange.Action.UPDATE)) {
            written.rules()
                    .faults()
                    .forEach(check -> faults.add(new RowCheck(
                            Sql.of(
                                    "$1 <> $2 AND $3",
                                    Sql.of(RowChange.ACTION),
                                    RowChange.Action.DELETE.sql(),
                                    check.violated()),
                            check.error())));
        }
        ChangedTable target = written.rules().target(column -> inserts || assigned.contains(column));
        String name = written.context().changes().nextName();
        written.context()
                .changes()
                .add(RuleTranslator.checked(name, written.rules().generating(rows), faults, target));
        return new RowChange(target, name, actions, List.copyOf(assigned), settled);
    }

    private List<Sql> values() {
        List<Output> before = old.outside(written.range().columns(), FOUND);
        List<Sql> values = new ArrayList<>();
        for (Attribute column : written.table().columns()) {
            List<Sql> cases = new ArrayList<>();
            for (int i = 0; i < branches.size(); i++) {
                Sql value = branches.get(i).values().get(column.name());
                if (value != null) {
                    cases.add(Sql.of(
                            "WHEN $1 = $2 THEN $3",
                            Sql.of(BRANCH),
                            Sql.number(i),
                            written.rules().inColumnType(value, column)));
                }
            }
            Sql kept = before.get(values.size()).value().sql();
            Sql value = cases.isEmpty() ? kept : Sql.of("CASE $1 ELSE $2 END", Sql.join(" ", cases), kept);
            values.add(Sql.of("$1 AS $2", value, Sql.name(column.name())));
        }
        return values;
    }
}
