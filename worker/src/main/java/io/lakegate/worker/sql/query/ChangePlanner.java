package io.lakegate.worker.sql.query;

import io.lakegate.worker.sql.change.ChangePlan;
import io.lakegate.worker.sql.change.InsertValue;
import io.lakegate.worker.sql.change.RowChange;
import io.lakegate.worker.sql.change.Subplan;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.syntax.Query;
import io.lakegate.worker.sql.syntax.Statement;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gathers the subplans and changes of a statement while it is translated. */
public final class ChangePlanner {
    /** When a write that DuckLake could do by itself is staged all the same. */
    public enum Mode {
        /** The statement is part of another, and may not write. */
        NONE,
        /** Never: it is being explained, or its transaction has locked all the rows of its table. */
        NEEDED,
        /** If it inserts values or picks rows to change, so that it can go into the write set. */
        VALUES,
        /** Also if it is volatile, so that a savepoint can have it done again with the same values. */
        REPEATABLE,
        /** The same, for many runs of the statement at once. */
        BATCH,
        /** Always, because its rows may have to be thrown away. */
        STAGED
    }

    /** Translates a write in a WITH clause. The translators of writes are built on those of queries. */
    @FunctionalInterface
    public interface Writer {
        QueryRows translate(Context context, Statement write, @Nullable Scope outer);
    }

    private final Mode mode;
    private final Writer writer;
    private final List<Subplan> subplans = new ArrayList<>();
    private final List<RowChange> changes = new ArrayList<>();
    private final Set<ChangePlan.Trait> traits = EnumSet.noneOf(ChangePlan.Trait.class);
    private boolean shared;
    private boolean deferrable;
    private List<InsertValue> values = List.of();
    private int reads;
    private boolean nestedWith;
    private @Nullable BatchRows batch;

    public ChangePlanner(Mode mode, Writer writer) {
        this.mode = mode;
        this.writer = writer;
    }

    /** For a query that is part of another statement, and so has no write in it. */
    static ChangePlanner none() {
        return new ChangePlanner(Mode.NONE, (_, write, _) -> {
            throw new IllegalStateException("a write is not at the top level: " + write);
        });
    }

    QueryRows translate(Context context, Statement statement, Scope outer) {
        return statement instanceof Query query
                ? Queries.translate(context, query, outer)
                : writer.translate(context, statement, outer);
    }

    public Mode mode() {
        return mode;
    }

    /** Has every write staged: those in a WITH clause may not see one another. */
    public void share() {
        shared = true;
    }

    boolean isShared() {
        return shared;
    }

    /** Whether a statement with this SQL is staged whatever it writes. */
    public boolean takes(Sql direct) {
        return shared
                || mode == Mode.STAGED
                || ((mode == Mode.REPEATABLE || mode == Mode.BATCH) && direct.isVolatile());
    }

    /** Has the client's parameters read from these rows. */
    public void runFor(BatchRows rows) {
        batch = rows;
    }

    public Optional<BatchRows> batch() {
        return Optional.ofNullable(batch);
    }

    public void note(ChangePlan.Trait trait) {
        traits.add(trait);
    }

    public String nextName() {
        return "@" + subplans.size();
    }

    public void add(Subplan subplan) {
        subplans.add(subplan);
    }

    public void add(RowChange change) {
        changes.add(change);
    }

    /** The statement names a table, or has a part that only DuckDB understands and that may read one. */
    public void noteRead() {
        reads++;
    }

    /** Whether it reads nothing but the table that it writes. */
    public boolean readsNothing() {
        return reads <= 1;
    }

    void noteNestedWith() {
        nestedWith = true;
    }

    /** Whether one of its subqueries has common tables. */
    public boolean hasNestedWith() {
        return nestedWith;
    }

    public void onlyValues(List<InsertValue> given) {
        values = shared ? List.of() : given;
        deferrable = !shared;
    }

    public Optional<ChangePlan> plan(Sql result) {
        return changes.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        new ChangePlan(subplans, changes, result, deferrable, values, shared ? Set.of() : traits));
    }
}
