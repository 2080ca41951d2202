package io.lakegate.worker.execution;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.rows.ColumnTypes;
import io.lakegate.worker.sql.command.Placeholders;
import io.lakegate.worker.sql.lex.MappedSql;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.translate.Translator;
import io.lakegate.worker.sql.types.SqlType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** The types of a statement's parameters: as the client declared them, else as inferred, else text. */
final class ParameterTypes {
    private final Placeholders placeholders;
    private final int count;

    /** The types that DuckDB must be told of, by number. */
    private final Map<Integer, PgType> imposed = new HashMap<>();

    private List<PgType> all = List.of();

    ParameterTypes(Placeholders placeholders, List<Integer> declaredOids) {
        this.placeholders = placeholders;
        count = Math.max(placeholders.highest(), declaredOids.size());
        for (int i = 0; i < declaredOids.size(); i++) {
            int oid = declaredOids.get(i);
            if (oid != 0 && oid != BaseType.UNKNOWN.oid()) {
                imposed.put(
                        i + 1,
                        PgType.withOid(oid)
                                .orElseThrow(() -> new SqlException(
                                        SqlState.FEATURE_NOT_SUPPORTED,
                                        "parameters of the type with OID %s are not supported"
                                                .formatted(Integer.toUnsignedString(oid)))));
            }
        }
    }

    /**
     * Infers the open types by PostgreSQL's rules. DuckDB infers far fewer: none for {@code n + $1}, for one.
     *
     * @return whether it must be told of more types now
     */
    boolean infer(Source source, Environment environment) {
        int before = imposed.size();
        if (IntStream.of(placeholders.numbers()).allMatch(imposed::containsKey)) {
            return false;
        }
        Map<Integer, SqlType> declared = new HashMap<>();
        imposed.forEach((number, type) -> declared.put(number, SqlType.of(type)));
        try {
            Translator.parameterTypes(source, declared, environment).forEach((number, type) -> {
                if (type.dimensions() <= 1) {
                    imposed.putIfAbsent(number, type.onWire());
                }
            });
        } catch (SqlException e) {
            // DuckDB may take the statement all the same, and otherwise reports what is wrong with it.
            return false;
        }
        return imposed.size() > before;
    }

    List<PgType> all() {
        return all;
    }

    /** Takes DuckDB's inferences for the types that are still open. True if it must be told of more types now. */
    boolean settle(List<DuckType> inferred) {
        int before = imposed.size();
        Map<Integer, PgType> types = new HashMap<>(imposed);
        int[] numbers = placeholders.numbers();
        for (int i = 0; i < inferred.size(); i++) {
            if (inferred.get(i).id() == DuckType.Id.INVALID) {
                imposed.putIfAbsent(numbers[i], PgType.of(BaseType.TEXT));
                types.putIfAbsent(numbers[i], PgType.of(BaseType.TEXT));
            } else {
                // A parameter has no modifier: one compared with a numeric(4,2) column is not rounded to that.
                PgType type = ColumnTypes.of(inferred.get(i));
                types.putIfAbsent(numbers[i], new PgType(type.base(), type.array(), PgType.NO_MODIFIER));
            }
        }
        all = IntStream.rangeClosed(1, count)
                .mapToObj(number -> Optional.ofNullable(types.get(number))
                        .orElseThrow(() -> new SqlException(
                                SqlState.INDETERMINATE_DATATYPE,
                                "could not determine data type of parameter $" + number)))
                .toList();
        return imposed.size() > before;
    }

    MappedSql withCasts() {
        return placeholders.render(number -> {
            String name = placeholders.engineName(number);
            return Optional.ofNullable(imposed.get(number))
                    .flatMap(Parameters::engineType)
                    .map(type -> "CAST(" + name + " AS " + type + ")")
                    .orElse(name);
        });
    }

    /** The statement with a NULL of the right type for each parameter. It is for describing, and never runs. */
    MappedSql withNulls() {
        return placeholders.render(number -> {
            PgType type = all.get(number - 1);
            return "CAST(NULL AS " + Parameters.engineType(type).orElse(type.array() ? "DECIMAL[]" : "DECIMAL") + ")";
        });
    }
}
