package io.lakegate.worker.sql.rules;

import io.lakegate.worker.sql.types.SqlType;
import java.util.function.Supplier;

/** How one statement's numerics are computed, and what its translation has learned of that. */
public final class NumericChoices {
    private Arithmetic arithmetic = Arithmetic.PORTABLE;
    private int aggregates;
    private boolean keepsScales;
    private boolean showsLostScale;

    /** For the expression that is being translated. */
    public Arithmetic arithmetic() {
        return arithmetic == Arithmetic.OPTIMISTIC && aggregates == 0 ? Arithmetic.FAST : arithmetic;
    }

    boolean isPortable() {
        return arithmetic == Arithmetic.PORTABLE;
    }

    public <T> T computing(Arithmetic chosen, Supplier<T> translation) {
        Arithmetic outside = arithmetic;
        arithmetic = chosen;
        try {
            return translation.get();
        } finally {
            arithmetic = outside;
        }
    }

    public <T> T inAggregate(Supplier<T> translation) {
        aggregates++;
        try {
            return translation.get();
        } finally {
            aggregates--;
        }
    }

    /**
     * A value on its way out of a subquery. Of {@code coalesce(price, 0)} only the decimal goes on, which is much
     * faster to join and to sum, and differs from PostgreSQL's value only in its trailing zeros.
     */
    public Value passedOut(Value value) {
        if (!value.hasOwnScale()) {
            return value;
        }
        return keepsScales ? value.packed() : value.as(value.type().withLostScale(true));
    }

    /** Notes that the value's text is needed. */
    public void show(SqlType type) {
        showsLostScale |= type.hasLostScale();
        type.fields().forEach(field -> show(field.type()));
    }

    /** True once, if those zeros would be seen. The statement is then to be translated again, and keeps them. */
    public boolean startKeepingScales() {
        boolean starts = showsLostScale && !keepsScales;
        keepsScales |= starts;
        return starts;
    }
}
