package io.lakegate.worker.sql.query;

import io.lakegate.protocol.message.Column;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;

/** A column of a query or range. One with an empty name is a star that only DuckDB can expand. */
public record Output(String name, Value value, Column.Origin origin) {
    public Output(String name, Value value) {
        this(name, value, Column.Origin.NONE);
    }

    static List<Sql> engineNames(List<Output> outputs) {
        return RangeVariable.engineNames(outputs.stream().map(Output::name).toList());
    }

    boolean isStar() {
        return name.isEmpty();
    }

    SqlType.Field field() {
        return new SqlType.Field(name, value.type(), origin);
    }
}
