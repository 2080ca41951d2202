package io.lakegate.worker.statement;

import io.lakegate.protocol.message.Column;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.sql.analysis.Analysis;
import java.util.List;
import java.util.Optional;

/** A statement that has been parsed and described, and has not run. */
public interface Plan extends AutoCloseable {
    default List<PgType> parameterTypes() {
        return List.of();
    }

    /** Empty for a statement that gives no rows. */
    default Optional<List<Column>> columns() {
        return Optional.empty();
    }

    default List<PgType> columnTypes() {
        return columns().orElse(List.of()).stream().map(Column::type).toList();
    }

    /** Nothing is known of a command that the session carries out itself. */
    default Analysis analysis() {
        return Analysis.NONE;
    }

    /** There is a format for each column. A portal may outlive its statement, so this also works after closing. */
    Outcome run(Parameters parameters, List<Format> formats);

    @Override
    default void close() {}
}
