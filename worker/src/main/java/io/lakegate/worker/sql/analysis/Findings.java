package io.lakegate.worker.sql.analysis;

import io.lakegate.worker.sql.analysis.Analysis.Trait;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.fragment.Fragment;
import io.lakegate.worker.sql.fragment.Variance;
import io.lakegate.worker.sql.types.Volatility;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** Gathers one statement's {@link Analysis} while its names and calls are resolved. */
public final class Findings {
    private record Column(RelationName relation, String name) {}

    private final Map<RelationName, Set<String>> reads = new LinkedHashMap<>();
    private final IdentityHashMap<Fragment, Column> columns = new IdentityHashMap<>(8);
    private final Set<Write> writes = new LinkedHashSet<>();
    private final Set<String> engineCalls = new HashSet<>();
    private final Set<Trait> traits = EnumSet.noneOf(Trait.class);
    private Volatility volatility = Volatility.IMMUTABLE;
    private final List<RowLock> rowLocks = new ArrayList<>();
    private boolean complete = true;
    private int rulesUnderWay;
    private final Clearance clearance;

    public Findings() {
        this(Clearance.none());
    }

    public Findings(Clearance clearance) {
        this.clearance = clearance;
    }

    public Clearance clearance() {
        return clearance;
    }

    /** Returns false if it has been noted before. */
    public boolean read(RelationName relation) {
        return reads.putIfAbsent(relation, new LinkedHashSet<>()) == null;
    }

    /** Says which column this very value is, in case the statement goes on to {@link #use} it. */
    public void offer(Fragment value, RelationName relation, String column) {
        columns.put(value, new Column(relation, column));
    }

    public void use(Fragment value) {
        clearance.use(value);
        Column column = columns.get(value);
        if (column != null) {
            reads.computeIfAbsent(column.relation(), _ -> new LinkedHashSet<>()).add(column.name());
        }
    }

    public void write(Write write) {
        writes.add(write);
    }

    /** A function or operator of PostgreSQL's. */
    public void call(String name, Volatility own) {
        clearance.call(name);
        note(own);
        if (own != Volatility.IMMUTABLE) {
            // Any other stable function reads only the settings and the catalog.
            boolean readsClock = name.equals("now") || name.equals("transaction_timestamp");
            if (readsClock || name.startsWith("pg_")) {
                note(Trait.READS_OUTSIDE_SNAPSHOT);
            }
            if (name.equals("statement_timestamp") || name.equals("txid_current")) {
                note(Trait.UNREPEATABLE);
            }
            if (Variance.isAdvisoryLock(name)) {
                note(Trait.ADVISORY_LOCKS);
            }
        }
    }

    /** A function that DuckDB will find. It gives no promise to be immutable. */
    public void engineCall(String name) {
        engineCalls.add(name);
        note(Volatility.STABLE);
        note(Variance.ofFunction(name));
        leaveToEngine();
    }

    /** What a rule calls in order to stand for a function does not change that function's volatility. */
    public <T> T inRule(Supplier<T> rule) {
        rulesUnderWay++;
        try {
            return rule.get();
        } finally {
            rulesUnderWay--;
        }
    }

    public void note(Volatility own) {
        volatility = rulesUnderWay == 0 ? volatility.and(own) : volatility;
    }

    /** For SQL that may have calls which no name was resolved for, such as an identity column's next value. */
    public void note(Variance variance) {
        if (variance != Variance.NONE) {
            note(variance == Variance.READS_STATE ? Volatility.STABLE : Volatility.VOLATILE);
            note(Trait.READS_OUTSIDE_SNAPSHOT);
            note(Trait.UNREPEATABLE);
        }
    }

    public void note(Trait trait) {
        traits.add(trait);
    }

    /** Returns its index. */
    public int lockRows(RowLock lock) {
        rowLocks.add(lock);
        return rowLocks.size() - 1;
    }

    public boolean locksRows() {
        return !rowLocks.isEmpty();
    }

    /** Says that DuckDB resolves a part of the statement. */
    public void leaveToEngine() {
        complete = false;
        clearance.unanalysed();
    }

    public boolean writesAnything() {
        return !writes.isEmpty();
    }

    public boolean isComplete() {
        return complete;
    }

    /** Gives the volatility so far and starts again, so that one expression's own can be told. */
    public Volatility restartVolatility() {
        Volatility soFar = volatility;
        volatility = Volatility.IMMUTABLE;
        return soFar;
    }

    public Analysis analysis(StatementKind kind) {
        Map<RelationName, Set<String>> read = Collections.unmodifiableMap(new LinkedHashMap<>(reads));
        return new Analysis(
                kind,
                read,
                List.copyOf(writes),
                volatility,
                Set.copyOf(engineCalls),
                List.copyOf(rowLocks),
                Set.copyOf(traits),
                complete,
                clearance);
    }
}
