package io.lakegate.worker.sql.query;

import io.lakegate.protocol.message.Column;
import io.lakegate.worker.sql.fragment.Fragment;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** A column of a query or range. One with an empty name is a star that only DuckDB can expand. */
public record Output(String name, Value value, Column.Origin origin) implements Fragment {
    public Output(String name, Value value) {
        this(name, value, Column.Origin.NONE);
    }

    static List<String> names(List<Output> outputs) {
        return outputs.stream().map(Output::name).toList();
    }

    static List<Value> values(List<Output> outputs) {
        return outputs.stream().map(Output::value).toList();
    }

    static List<SqlType.Field> fields(List<Output> outputs) {
        return outputs.stream().map(Output::field).toList();
    }

    static List<Integer> indexes(List<Output> outputs, Predicate<Output> test) {
        return IntStream.range(0, outputs.size())
                .filter(i -> test.test(outputs.get(i)))
                .boxed()
                .toList();
    }

    static List<Sql> engineNames(List<Output> outputs) {
        return RangeVariable.engineNames(names(outputs));
    }

    @Override
    public Sql sql() {
        return value.sql();
    }

    SqlType type() {
        return value.type();
    }

    Output with(Value other) {
        return new Output(name, other, origin);
    }

    boolean isStar() {
        return name.isEmpty();
    }

    SqlType.Field field() {
        return new SqlType.Field(name, value.type(), origin);
    }
}
