package io.lakegate.worker.functions;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.ScalarFunctions;
import io.lakegate.worker.engine.ScalarFunctions.Definition;
import io.lakegate.worker.sql.gate.GuardedArgument;
import io.lakegate.worker.sql.gate.Mentions;
import io.lakegate.worker.sql.gate.SandboxRules;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The two functions that check a computed {@link GuardedArgument}, and return it if it is permitted.
 *
 * @param guard throws if the connection with this id must not reach what a value mentions
 */
public record ArgumentChecks(SandboxRules rules, BiConsumer<Long, Mentions> guard) {
    public void register(Connection connection) {
        DuckType text = DuckType.of(DuckType.Id.VARCHAR);
        register(connection, GuardedArgument.CHECK, text);
        register(connection, GuardedArgument.CHECK_LIST, new DuckType.ListOf(text));
    }

    private void register(Connection connection, String name, DuckType result) {
        Consumer<ScalarFunctions.Batch> body = batch -> run(batch, result);
        ScalarFunctions.register(connection, new Definition(name, result, false, body, JavaFunctions::describe));
    }

    private void run(ScalarFunctions.Batch batch, DuckType result) {
        if (batch.types().size() != 2) {
            throw mismatch();
        }
        for (int row = 0; row < batch.size(); row++) {
            String key = text(VectorValues.argument(batch, 0, row));
            GuardedArgument.Meaning meaning = Stream.of(GuardedArgument.Meaning.values())
                    .filter(candidate -> candidate.name().equalsIgnoreCase(key))
                    .findFirst()
                    .orElseThrow(ArgumentChecks::mismatch);
            Datum given = VectorValues.argument(batch, 1, row);
            if (given instanceof Datum.Null) {
                batch.result().setNull(row);
                continue;
            }
            boolean isList = result instanceof DuckType.ListOf;
            List<String> values = isList && given instanceof Datum.Array array
                    ? array.elements().stream().map(ArgumentChecks::text).toList()
                    : List.of(text(given));
            values.forEach(value -> guard.accept(batch.connection(), rules.checkValue(meaning, value)));
            VectorValues.write(isList ? values : values.getFirst(), result, batch.result(), row);
        }
    }

    private static String text(Datum value) {
        if (value instanceof Datum.Text(String text)) {
            return text;
        }
        throw mismatch();
    }

    private static SqlException mismatch() {
        return SqlState.DATATYPE_MISMATCH.error("a path, a table's name or a query must be text");
    }
}
