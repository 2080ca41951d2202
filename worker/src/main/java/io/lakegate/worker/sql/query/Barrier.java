package io.lakegate.worker.sql.query;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.change.Locator;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.remedy.Barriers;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a relation that its policies or a view let a user see, as a subquery into which DuckDB moves none of the
 * user's own expressions. Those could tell of another row by an error. Comparisons that cannot fail are copied into it, so
 * that they still skip files.
 */
public final class Barrier {
    private static final Set<String> COMPARISONS = Set.of("=", "<", "<=", ">", ">=");
    private static final Set<BaseType> PLAIN_TYPES = Set.of(
            BaseType.TEXT,
            BaseType.VARCHAR,
            BaseType.UUID,
            BaseType.DATE,
            BaseType.TIMESTAMP,
            BaseType.TIMESTAMPTZ,
            BaseType.BOOL);

    /** Joins whose result depends on the rows that match nothing. */
    private static final Set<String> UNFILTERABLE = Set.of("asof", "positional", "tablesample", "sample");

    private final Sql item;
    private final RangeVariable row;

    /** It grows after {@link #sql} has been put into the statement. */
    private final List<Sql> conditions = new ArrayList<>();

    /** @param item a FROM item, whose range is {@code row} */
    public Barrier(Sql item, RangeVariable row, Sql condition) {
        this.item = item;
        this.row = row;
        conditions.add(Sql.of("($1)", condition));
    }

    /** @param identified the table, if the statement needs the hidden columns that tell its rows apart */
    public Sql sql(Optional<Relation> identified) {
        Sql more = identified.map(table -> ids(table, row.name())).orElse(Sql.empty());
        return Sql.of(
                "($1)",
                Barriers.againstFilters(
                        Sql.of("SELECT *$1 FROM $2 WHERE $3", more, item, new Sql.Sequence(conditions))));
    }

    /** The hidden columns that tell a table's rows apart, as further items of a select list. */
    static Sql ids(Relation table, String range) {
        List<String> hidden = new ArrayList<>(List.of("rowid"));
        if (table.origin() == Relation.Origin.LAKE) {
            hidden.addAll(List.of("filename", "file_row_number", "snapshot_id"));
        }
        hidden.removeAll(Locator.namesOf(table));
        return Sql.join("", hidden, name -> Sql.of(", $1.$2", Sql.name(range), Sql.word(name)));
    }

    /** Takes in those parts of a query's WHERE that compare a column of {@code outside}, its range there, with constants. */
    public void admit(Context context, Scope scope, RangeVariable outside, @Nullable Expression where) {
        if (where == null
                || context.changes().batch().isPresent()
                || context.source().tokens().stream().anyMatch(token -> token.isWord(UNFILTERABLE))) {
            return;
        }
        switch (where) {
            case Expression.Enclosed enclosed -> admit(context, scope, outside, enclosed.part());
            case Expression.Junction all
            when all.word().equals("AND") -> all.operands().forEach(each -> admit(context, scope, outside, each));
            case Expression.Operator test
            when COMPARISONS.contains(test.symbol()) && test.operands().size() == 2 ->
                copy(context, scope, outside, test, test.operands());
            case Expression.InList test ->
                copy(
                        context,
                        scope,
                        outside,
                        test,
                        Stream.concat(Stream.of(test.operand()), test.values().stream())
                                .toList());
            default -> {}
        }
    }

    @SuppressWarnings("ReferenceEquality") // Two ranges may have equal columns.
    private void copy(Context context, Scope scope, RangeVariable outside, Expression test, List<Expression> operands) {
        List<Expression> varying =
                operands.stream().filter(each -> !isConstant(each)).toList();
        if (varying.size() != 1
                || !(varying.getFirst() instanceof Expression.Name name)
                || name.parts().size() > 2
                || context.variables().has(name)
                || (test instanceof Expression.InList list && list.operand() != name)) {
            return;
        }
        Value meant = context.at(name.at(), () -> Names.resolve(scope, name.parts()));
        for (int index : Output.indexes(outside.columns(), column -> column.value() == meant)) {
            Value column = row.columns().get(index).value();
            List<Output> only = List.of(new Output(name.parts().getLast(), column));
            Expressions inside = new Expressions(
                    context,
                    Scope.of(new RangeVariable(outside.name(), only, List.of(), RangeVariable.Knowledge.EXACT)));
            if (operands.stream().allMatch(each -> each == name || cannotFail(column.type(), inside.value(each)))) {
                conditions.add(Sql.of(" AND ($1)", inside.test("WHERE", test)));
            }
        }
    }

    private static boolean isConstant(Expression operand) {
        Expression bare = operand instanceof Expression.Cast cast && !cast.lenient() ? cast.operand() : operand;
        return bare instanceof Expression.Literal || bare instanceof Expression.Parameter;
    }

    /** Converting the column to the other's type could, and so could a cast that is left until a row has come. */
    private static boolean cannotFail(SqlType column, Value operand) {
        SqlType other = operand.type();
        if (operand.constant() == null && operand.parameter().isEmpty()) {
            return false;
        }
        if (column.isInteger()) {
            return other.isUntyped() || other.isInteger();
        }
        boolean areTexts =
                Stream.of(column, other).allMatch(type -> type.is(BaseType.TEXT) || type.is(BaseType.VARCHAR));
        return PLAIN_TYPES.stream().anyMatch(column::is)
                && !column.hasLabels()
                && (other.isUntyped() || other.is(column.base()) || areTexts);
    }
}
