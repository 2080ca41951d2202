package io.lakegate.worker.sql.query;

import io.lakegate.worker.sql.change.Cell;
import io.lakegate.worker.sql.change.RowChange;
import io.lakegate.worker.sql.change.Stage;
import io.lakegate.worker.sql.change.Staging;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.syntax.Query;
import io.lakegate.worker.sql.syntax.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Gathers the stages and changes of a statement while it is translated. */
public final class Stages {
    /** When a write that DuckLake could do by itself is staged all the same. */
    public enum Use {
        /** The statement is part of another, and may not write. */
        NONE,
        /** Never: it is being explained. */
        NEEDED,
        /** If it inserts values, which can then wait for others. */
        VALUES,
        /** Also if it is volatile, so that a savepoint can have it done again with the same values. */
        REPEATABLE
    }

    /** Translates a write in a WITH clause. The translators of writes are built on those of queries. */
    @FunctionalInterface
    public interface Writer {
        QueryRows translate(Context context, Statement write, @Nullable Scope outer);
    }

    private final Use use;
    private final Writer writer;
    private final List<Stage> stages = new ArrayList<>();
    private final List<RowChange> changes = new ArrayList<>();
    private boolean shared;
    private boolean plain;
    private List<Cell> cells = List.of();
    private int reads;

    public Stages(Use use, Writer writer) {
        this.use = use;
        this.writer = writer;
    }

    /** For a query that is part of another statement, and so has no write in it. */
    static Stages none() {
        return new Stages(Use.NONE, (_, write, _) -> {
            throw new IllegalStateException("a write is not at the top level: " + write);
        });
    }

    QueryRows translate(Context context, Statement statement, Scope outer) {
        return statement instanceof Query query
                ? Queries.translate(context, query, outer)
                : writer.translate(context, statement, outer);
    }

    public Use use() {
        return use;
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
        return shared || (use == Use.REPEATABLE && direct.isVolatile());
    }

    public String nextName() {
        return "@" + stages.size();
    }

    public void add(Stage stage) {
        stages.add(stage);
    }

    public void add(RowChange change) {
        changes.add(change);
    }

    /** The statement names a table, or has a part that only DuckDB understands and that may read one. */
    void noteRead() {
        reads++;
    }

    /** Whether it reads nothing but the table that it writes. */
    public boolean readsNothing() {
        return reads <= 1;
    }

    public void onlyValues(List<Cell> given) {
        cells = shared ? List.of() : given;
        plain = !shared;
    }

    public Optional<Staging> staging(Sql result) {
        return changes.isEmpty() ? Optional.empty() : Optional.of(new Staging(stages, changes, result, plain, cells));
    }
}
