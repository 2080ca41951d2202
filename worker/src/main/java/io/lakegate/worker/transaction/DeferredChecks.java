package io.lakegate.worker.transaction;

import io.lakegate.worker.engine.Prepared;
import io.lakegate.worker.engine.Result;
import io.lakegate.worker.sql.change.KeyQuery;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.types.SqlType;
import io.lakegate.worker.staging.KeySet;
import io.lakegate.worker.staging.RowBuffers;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Which constraints a transaction has deferred, and the keys that wait for their checks. Both go back with a savepoint.
 *
 * <p>The keys of one check share a buffer, so that a thousand statements cost one join at the commit. The high half of a
 * key's place is the number of the statement that added it.
 */
public final class DeferredChecks {
    /** What is to be found out about the keys. */
    public enum Kind {
        /** That each has a parent, if a child still has it. */
        HAS_PARENT,
        /** That no child has it, unless a parent does again. */
        HAS_NO_CHILD,
        /** That no two rows have it. */
        IS_UNIQUE
    }

    /** @param table the OID of the one that was written */
    public record Check(long constraint, Kind kind, long table, List<SqlType> types) {}

    /** Runs one check. */
    public interface Checker {
        void check(Check check, Environment.Relation keys);
    }

    private record Modes(@Nullable Boolean all, Map<Long, Boolean> named) {}

    /** @param waiting the numbers of the statements whose keys have been neither checked nor rolled back */
    private record Pending(KeySet keys, BitSet waiting) {}

    private static final Sql PLACE = Sql.name(KeyQuery.PLACE);

    private final SessionConnection engine;
    private final EndActions endActions;
    private final RowBuffers buffers;
    private final Map<Check, Pending> pending = new LinkedHashMap<>();
    private Modes modes = new Modes(null, Map.of());
    private int additions;

    public DeferredChecks(SessionConnection engine, EndActions endActions, RowBuffers buffers) {
        this.engine = engine;
        this.endActions = endActions;
        this.buffers = buffers;
    }

    public boolean isDeferred(Constraint constraint) {
        Constraint.Status status = constraint.status();
        return status.deferrable()
                && modes.named()
                        .getOrDefault(constraint.oid(), Objects.requireNonNullElse(modes.all(), status.deferred()));
    }

    /** @param constraints none for all */
    public void setMode(List<Constraint> constraints, boolean deferred) {
        Modes before = modes;
        Map<Long, Boolean> named = new HashMap<>(before.named());
        constraints.forEach(constraint -> named.put(constraint.oid(), deferred));
        modes = constraints.isEmpty() ? new Modes(deferred, Map.of()) : new Modes(before.all(), named);
        endActions.releaseAtEnd(() -> modes = before);
    }

    public void add(Constraint constraint, Kind kind, Relation table, KeyQuery query) {
        Check check = new Check(constraint.oid(), kind, table.oid(), query.types());
        int number = additions++;
        Sql placed = Sql.of(
                "SELECT * REPLACE (CAST($1 + $2 AS BIGINT) AS $1) FROM ($3)",
                PLACE,
                Sql.number((long) number << 32),
                query.sql());
        try (Prepared prepared = engine.claim().prepare(placed);
                Result result = prepared.start()) {
            Pending earlier = pending.computeIfAbsent(
                    check, _ -> open(check, new KeySet(buffers.create(result.columns()), query.fields())));
            long before = earlier.keys().rows().size();
            earlier.keys().add(result);
            if (earlier.keys().rows().size() > before) {
                earlier.waiting().set(number);
                endActions.whenUndone(() -> earlier.waiting().clear(number));
            }
        }
    }

    private Pending open(Check check, KeySet keys) {
        endActions.releaseAtEnd(() -> {
            pending.remove(check);
            keys.close();
            additions = pending.isEmpty() ? 0 : additions;
        });
        return new Pending(keys, new BitSet());
    }

    /** Whether a write to the table has left keys to be checked. Moving a numeric's point changes only the table's OID. */
    boolean waitsOn(Relation table) {
        return pending.entrySet().stream()
                .filter(entry -> !entry.getValue().waiting().isEmpty())
                .map(Map.Entry::getKey)
                .anyMatch(check -> check.table() == table.oid()
                        || (check.kind() != Kind.HAS_NO_CHILD
                                && table.constraints().stream().anyMatch(own -> own.oid() == check.constraint())));
    }

    /** Runs the checks of the constraints that are due, by their OIDs, beginning with the one that has waited longest. */
    public void run(LongPredicate due, Checker checker) {
        if (pending.isEmpty()) {
            return;
        }
        pending.entrySet().stream()
                .filter(entry -> !entry.getValue().waiting().isEmpty()
                        && due.test(entry.getKey().constraint()))
                .sorted(Comparator.comparingInt(
                        entry -> entry.getValue().waiting().nextSetBit(0)))
                .toList()
                .forEach(entry -> run(entry.getKey(), entry.getValue(), checker));
    }

    private void run(Check check, Pending keys, Checker checker) {
        BitSet checked = (BitSet) keys.waiting().clone();
        Sql distinct = Sql.of(
                "SELECT * EXCLUDE ($1), min($1) AS $1 FROM ($2) WHERE $1 >> 32 IN (SELECT unnest(string_split($3, ','))::BIGINT) GROUP BY ALL",
                PLACE,
                keys.keys().rows().query(),
                Sql.literal(checked.stream().mapToObj(Integer::toString).collect(Collectors.joining(","))));
        checker.check(check, keys.keys().relation(distinct));
        keys.waiting().clear();
        endActions.whenUndone(() -> keys.waiting().or(checked));
    }
}
