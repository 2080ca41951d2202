package io.lakegate.worker.sql.rules;

/** How a running statement says which rows its locking clauses have chosen. A lock is its index in the analysis. */
public interface RowChoice {
    JavaCall IS_FREE =
            new JavaCall("row_is_free", a -> a.backend().rows().isFree(a.int4(0), a.integer(1)), true, false);

    JavaCall CHOOSE = JavaCall.eachTime("choose_row", a -> {
        a.backend().rows().choose(a.int4(0), a.integer(1));
        return "true";
    });

    /** The answer stays the same while the statement runs. */
    boolean isFree(int lock, long row);

    void choose(int lock, long row);
}
