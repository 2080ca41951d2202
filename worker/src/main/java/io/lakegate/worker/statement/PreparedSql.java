package io.lakegate.worker.statement;

import io.lakegate.worker.engine.Prepared;
import io.lakegate.worker.engine.Result;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.sql.lex.MappedSql;

/** A statement that DuckDB has prepared, with its text for the positions of errors and its parameters' numbers. */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record PreparedSql(Prepared prepared, MappedSql sql, int[] numbers) implements AutoCloseable {
    Result start(Parameters parameters, DescribeMode mode) {
        return start(parameters, mode, () -> {});
    }

    Result start(Parameters parameters, DescribeMode mode, Runnable planned) {
        parameters.bindTo(prepared, numbers);
        return prepared.start(mode::planningFailed, planned);
    }

    @Override
    public void close() {
        prepared.close();
    }
}
