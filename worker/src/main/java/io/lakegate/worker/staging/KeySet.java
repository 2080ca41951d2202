package io.lakegate.worker.staging;

import io.lakegate.worker.engine.Chunk;
import io.lakegate.worker.engine.Result;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;

/** Buffered keys, which a statement can read as a relation with these fields. */
public record KeySet(RowBuffer rows, List<SqlType.Field> fields) implements AutoCloseable {
    /** Takes all of a result whose columns are the fields. */
    public static KeySet of(RowBuffers buffers, Result result, List<SqlType.Field> fields) {
        KeySet keys = new KeySet(buffers.create(result.columns()), fields);
        try {
            keys.add(result);
            return keys;
        } catch (RuntimeException e) {
            keys.close();
            throw e;
        }
    }

    public void add(Result result) {
        for (Chunk next = result.next(); next != null; next = result.next()) {
            try (Chunk chunk = next) {
                rows.add(chunk);
            }
        }
    }

    public boolean isEmpty() {
        return rows.size() == 0;
    }

    public Environment.Relation relation() {
        return relation(rows.query());
    }

    /** @param query gives some of the rows */
    public Environment.Relation relation(Sql query) {
        return new Environment.Relation(Sql.of("($1)", query), fields, List.of(), false);
    }

    @Override
    public void close() {
        rows.close();
    }
}
