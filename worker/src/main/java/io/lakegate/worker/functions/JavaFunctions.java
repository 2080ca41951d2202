package io.lakegate.worker.functions;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Database;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.ScalarFunctions;
import io.lakegate.worker.engine.ScalarFunctions.Definition;
import io.lakegate.worker.remedy.DeepJson;
import io.lakegate.worker.sql.builtin.BuiltInRules;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.Backend;
import io.lakegate.worker.sql.rules.Cancellation;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.JavaCall.Carrier;
import io.lakegate.worker.sql.rules.JavaFunction;
import io.lakegate.worker.sql.rules.Raise;
import io.lakegate.worker.sql.rules.VectorFunction;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** DuckDB's side of {@link JavaCall}. It knows each connection's session, whose settings a function may need. */
public final class JavaFunctions {
    private static final Logger LOG = LoggerFactory.getLogger(JavaFunctions.class);

    private static final ScopedValue<Boolean> CALLED = ScopedValue.newInstance();

    private final Map<Long, Environment> sessions = new ConcurrentHashMap<>();

    public JavaFunctions(Database database) {
        try (Connection connection = database.connect()) {
            for (Carrier carrier : Carrier.values()) {
                DuckType type = typeOf(carrier);
                for (int dimensions = 0; dimensions <= (carrier == Carrier.VARCHAR ? 2 : 1); dimensions++) {
                    register(connection, carrier.function(dimensions), type, false);
                    type = new DuckType.ListOf(type);
                }
            }
            register(connection, JavaCall.VOLATILE_FUNCTION, typeOf(Carrier.VARCHAR), true);
            registerNumerics(connection);
            DeepJson.register(connection, JavaFunctions::describe);
        }
    }

    private void registerNumerics(Connection connection) {
        for (int digits : List.of(JavaCall.NARROW_DIGITS, SqlType.MAX_DIGITS)) {
            for (int scale = 0; scale <= digits; scale++) {
                register(
                        connection,
                        JavaCall.decimalFunction(digits, scale),
                        new DuckType.Decimal(digits, scale),
                        false);
            }
        }
        List<DuckType.Field> parts = new ArrayList<>();
        for (int part = 0; part < JavaCall.NUMERIC_PARTS; part++) {
            parts.add(new DuckType.Field("part" + part, typeOf(Carrier.BIGINT)));
        }
        parts.add(new DuckType.Field("scale", typeOf(Carrier.BIGINT)));
        parts.add(new DuckType.Field("rest", typeOf(Carrier.VARCHAR)));
        register(connection, JavaCall.PARTS_FUNCTION, new DuckType.Struct(parts), false);
    }

    /** Whether this thread is inside a function that DuckDB has called, and so must leave the connection alone. */
    public static boolean isCalled() {
        return CALLED.isBound();
    }

    public void attach(Connection connection, Environment session) {
        sessions.put(connection.id(), session);
    }

    public void detach(Connection connection) {
        sessions.remove(connection.id());
    }

    private void register(Connection connection, String name, DuckType result, boolean isVolatile) {
        Consumer<ScalarFunctions.Batch> body =
                batch -> ScopedValue.where(CALLED, true).run(() -> run(batch, result));
        ScalarFunctions.register(connection, new Definition(name, result, isVolatile, body, JavaFunctions::describe));
    }

    private static DuckType typeOf(Carrier carrier) {
        return switch (carrier) {
            case TIMETZ -> DuckType.of(DuckType.Id.TIME_TZ);
            case TIMESTAMPTZ -> DuckType.of(DuckType.Id.TIMESTAMP_TZ);
            default -> DuckType.of(DuckType.Id.valueOf(carrier.name()));
        };
    }

    private void run(ScalarFunctions.Batch batch, DuckType resultType) {
        if (batch.size() == 0) {
            return;
        }
        JavaCall call = named(batch);
        Environment session = sessions.get(batch.connection());
        if (session == null) {
            throw SqlState.FEATURE_NOT_SUPPORTED.error(call.name() + " can be called only in a session");
        }
        Cancellation.runFor(session.backend(), () -> {
            switch (call.function()) {
                case JavaFunction ofRow -> run(ofRow, call, session, batch, resultType);
                case VectorFunction ofVectors -> {
                    session.backend().checkInterrupt();
                    ofVectors.apply(EngineVectors.of(batch, resultType, session));
                }
            }
        });
    }

    /** A row with the same arguments as the one before has the same result, unless the function is volatile. */
    private static void run(
            JavaFunction function,
            JavaCall call,
            Environment session,
            ScalarFunctions.Batch batch,
            DuckType resultType) {
        Datum[] values = new Datum[batch.arguments().size() - 1];
        Arguments arguments = new Arguments(Arrays.asList(values), session);
        ArgumentColumn[] columns = new ArgumentColumn[values.length];
        Arrays.setAll(
                columns,
                i -> new ArgumentColumn(
                        batch.types().get(i + 1), batch.arguments().get(i + 1), batch.size()));
        Backend backend = session.backend();
        Object result = null;
        for (int row = 0; row < batch.size(); row++) {
            boolean anyNull = false;
            boolean changed = row == 0 || call.isVolatile();
            for (int i = 0; i < values.length; i++) {
                if (!columns[i].repeats(row)) {
                    values[i] = columns[i].get(row);
                    changed = true;
                }
                anyNull |= values[i] instanceof Datum.Null;
            }
            if (changed) {
                backend.checkInterrupt();
                result = anyNull && call.strict() ? null : function.apply(arguments);
            }
            VectorValues.write(result, resultType, batch.result(), row);
        }
    }

    /** A client can call these functions by hand too, so nothing about the arguments is taken on trust. */
    private static JavaCall named(ScalarFunctions.Batch batch) {
        boolean isText = !batch.types().isEmpty() && batch.types().getFirst().id() == DuckType.Id.VARCHAR;
        String name = isText && VectorValues.argument(batch, 0, 0) instanceof Datum.Text(String text) ? text : "";
        return BuiltInRules.RULES
                .function(name)
                .orElseThrow(() -> SqlState.UNDEFINED_FUNCTION.error("Lakegate has no function \"%s\"", name));
    }

    public static String describe(Throwable failure) {
        return Raise.encode(
                switch (failure) {
                    case SqlException error -> error;
                    case ArithmeticException _ -> SqlState.NUMERIC_VALUE_OUT_OF_RANGE.error("value out of range");
                    case OutOfMemoryError error -> SqlException.outOfMemory(error);
                    case StackOverflowError _ -> SqlState.STATEMENT_TOO_COMPLEX.error("stack depth limit exceeded");
                    default -> {
                        LOG.error("A function failed", failure);
                        yield SqlState.INTERNAL_ERROR.error("internal error; the server's log has the details");
                    }
                });
    }
}
