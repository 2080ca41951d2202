package io.lakegate.worker.sql.rules;

import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;

/**
 * Has an operand evaluated once, however often a rule writes it or DuckDB copies it. Otherwise each copy of a volatile
 * operand would have its own value and effect, and nested rules would multiply a statement's size.
 *
 * <p>The operands become the argument of a lambda: {@code list_transform([row(x, y)], lambda _once: ...)[1]}. That hides
 * them from DuckDB's optimizer, so short ones stay where they are, and filters on columns still prune files. When one
 * moves, all do, because a lambda's body can hold no subquery, no {@code unnest} and no column of an outer query.
 */
public final class EvaluateOnce {
    /** A column is shorter than this. */
    private static final int SHORT = 200;

    /** How many characters of copies cost less than a lambda does. */
    public static final int SPARE = 2000;

    private final IdentityHashMap<Sql, Operand> operands = new IdentityHashMap<>();
    /** An operand's formula becomes one that reads the operand's value. */
    private final IdentityHashMap<Sql, Operand> programs = new IdentityHashMap<>();

    private final List<Operand> used = new ArrayList<>();

    private static final class Operand {
        private final Value value;
        private long uses;
        private boolean packs;

        Operand(Value value) {
            this.value = value;
        }

        /** If both forms of a numeric are needed, its decimal is made from the packed one. */
        Sql carrier() {
            return packs ? value.packed().sql() : value.sql();
        }
    }

    private EvaluateOnce(List<Value> values) {
        for (Value value : values) {
            if (!value.isFixed()) {
                Operand operand = new Operand(value);
                operands.put(value.sql(), operand);
                Formula formula = value.formula();
                if (formula != null) {
                    operands.put(formula.packed(), operand);
                    operands.put(formula.operands(), operand);
                    programs.put(formula.program(), operand);
                }
            }
        }
    }

    /** The result, which was made from these operands. They must be ones that it evaluates for each of its rows. */
    public static Value of(List<Value> operands, Value result) {
        return operands.stream().noneMatch(EvaluateOnce::matters)
                ? result
                : result.map(form -> new EvaluateOnce(operands).bound(form));
    }

    /**
     * For a rule that gives its one argument to several aggregates. If that would be wrong or would multiply a subquery,
     * the argument's values are gathered in a list, over which the aggregates then run.
     */
    public static Value aggregated(Invocation call, Rule rule) {
        Value argument = call.argument(0);
        Sql sql = argument.sql();
        if (!sql.isVolatile() && (sql.isShorterThan(SPARE) || !sql.text().contains("SELECT "))) {
            return rule.apply(call);
        }
        return gathered(call, rule);
    }

    /** The rule over a list of the argument's values, to which DISTINCT has been applied already. */
    public static Value gathered(Invocation call, Rule rule) {
        Value argument = call.argument(0);
        List<Value> each = List.of(Value.of(Sql.of("_v"), argument.type()));
        Value result =
                rule.apply(new Invocation(call.name(), each, call.result(), false, Aggregation.OF_LIST, call.typing()));
        return result.map(form -> Sql.of("list_transform([$1], lambda _l: $2)[1]", call.list(argument), form));
    }

    /** Whether it could be worth evaluating once. */
    public static boolean matters(Value value) {
        Formula formula = value.formula();
        return value.constant() == null
                && (value.sql().isVolatile()
                        || value.sql().size() > SHORT
                        || (formula != null && formula.packed().size() > SHORT));
    }

    private Sql bound(Sql form) {
        long rest = count(form, 1);
        long copies = 0;
        boolean repeatsVolatile = false;
        for (Operand operand : used) {
            Sql carrier = operand.carrier();
            copies += carrier.size() > SHORT ? (operand.uses - 1) * carrier.size() : 0;
            repeatsVolatile |= operand.uses > 1 && carrier.isVolatile();
        }
        // DuckDB copies a lambda's body, so a long body is worse than a few copies.
        if (!repeatsVolatile && copies <= Math.max(SPARE, rest)) {
            return form;
        }
        Sql body = replaced(form);
        List<Sql> carriers = used.stream().map(Operand::carrier).toList();
        Sql carried = carriers.size() == 1 ? carriers.getFirst() : Sql.of("row($1)", Sql.list(carriers));
        return body.text().contains("SELECT ")
                ? form
                : Sql.of("list_transform([$1], lambda _once: $2)[1]", carried, body);
    }

    /** Counts the uses of the operands, and gives the size of what is left. */
    @SuppressWarnings("ReferenceEquality") // An operand is known by its very piece.
    private long count(Sql sql, long times) {
        Operand operand = operands.get(sql);
        if (operand != null) {
            if (operand.uses == 0) {
                used.add(operand);
            }
            operand.uses += times;
            operand.packs |= sql != operand.value.sql()
                    && (operand.value.hasOwnScale() || operand.value.type().isPacked());
            return 0;
        }
        long rest = sql.parts().isEmpty() ? sql.size() : 0;
        for (Sql part : sql.parts()) {
            rest += count(part, sql instanceof Sql.Copied copied ? times * copied.times() : times);
        }
        return rest;
    }

    @SuppressWarnings("ReferenceEquality") // An operand is known by its very piece.
    private Sql replaced(Sql sql) {
        Operand operand = operands.get(sql);
        if (operand != null) {
            Sql name = used.size() == 1 ? Sql.of("_once") : Sql.of("_once[$1]", Sql.number(used.indexOf(operand) + 1));
            return inPlaceOf(sql, operand, name);
        }
        if (programs.containsKey(sql) && used.contains(programs.get(sql))) {
            return Formula.reading(sql).program();
        }
        return switch (sql) {
            case Sql.Located located -> new Sql.Located(located.at(), replaced(located.inner()));
            case Sql.Copied copied -> new Sql.Copied(replaced(copied.inner()), copied.times());
            case Sql.Sequence sequence ->
                new Sql.Sequence(sequence.parts().stream().map(this::replaced).toList());
            default -> sql;
        };
    }

    @SuppressWarnings("ReferenceEquality") // An operand is known by its very piece.
    private static Sql inPlaceOf(Sql piece, Operand operand, Sql name) {
        SqlType type = operand.value.type();
        Value carried = Value.of(name, operand.packs ? operand.value.packed().type() : type);
        Formula formula = operand.value.formula();
        if (formula == null || piece == operand.value.sql()) {
            return operand.packs ? carried.castTo(type).sql() : name;
        }
        return piece == formula.operands()
                ? Formula.reading(name).operands()
                : carried.packed().sql();
    }
}
