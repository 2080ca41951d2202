package io.lakegate.worker.errors;

import io.lakegate.protocol.SqlException;
import java.util.Set;

/** Tells the errors that one row of many can cause from those of the whole statement. */
public final class RowErrors {
    /** The classes of SQLSTATE for cardinality, data and integrity. */
    private static final Set<String> CLASSES = Set.of("21", "22", "23");

    private RowErrors() {}

    /** Returns the failure, an SqlException or an EngineException, if a row may be its cause. Otherwise throws it. */
    public static SqlException require(RuntimeException failure) {
        SqlException error = EngineErrors.asSqlException(failure);
        if (!CLASSES.contains(error.state().code().substring(0, 2))) {
            throw error;
        }
        return error;
    }
}
