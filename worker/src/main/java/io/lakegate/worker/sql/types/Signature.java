package io.lakegate.worker.sql.types;

import io.lakegate.worker.reference.ReferenceTable;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One of PostgreSQL's built-in functions or operators. Types go by {@code pg_type.typname}.
 *
 * @param variadic the type of each repeated last argument, or empty
 * @param defaults the text of the last parameters' defaults
 * @param outputs the columns of the result, each as name:type
 */
public record Signature(
        String name,
        Kind kind,
        List<String> parameters,
        String variadic,
        String result,
        boolean returnsSet,
        List<String> parameterNames,
        List<String> defaults,
        List<String> outputs,
        Volatility volatility) {

    private static final Map<String, List<String[]>> ROWS = Stream.concat(
                    ReferenceTable.SIGNATURES.rows().stream(), Extensions.SIGNATURES.stream())
            .collect(Collectors.groupingBy(row -> row[0]));
    private static final Map<String, List<Signature>> SUPPORTED = new ConcurrentHashMap<>();

    public enum Kind {
        FUNCTION,
        AGGREGATE,
        WINDOW,
        OPERATOR
    }

    /** Whether PostgreSQL has a function or operator of this name. */
    public static boolean isBuiltIn(String name) {
        return ROWS.containsKey(name);
    }

    /** Those of this name that use only types which Lakegate has. */
    public static List<Signature> named(String name) {
        return isBuiltIn(name) ? SUPPORTED.computeIfAbsent(name, Signature::supported) : List.of();
    }

    private static List<Signature> supported(String name) {
        List<String[]> rows = ROWS.getOrDefault(name, List.of());
        return rows.stream().map(Signature::of).filter(Signature::isSupported).toList();
    }

    public static boolean anyIsAggregate(String name) {
        return named(name).stream().anyMatch(signature -> signature.kind == Kind.AGGREGATE);
    }

    /** Such as {@code substr(text,int4)} or {@code +(date,int4)}. */
    public String key() {
        return name + "(" + String.join(",", parameters) + ")";
    }

    private boolean isSupported() {
        return Stream.concat(parameters.stream(), Stream.of(result))
                .allMatch(type ->
                        Polymorphism.isPseudo(type) || SqlType.named(type).isPresent());
    }

    private static Signature of(String[] row) {
        return new Signature(
                row[0],
                Kind.values()["fawo".indexOf(row[1])],
                list(row[2]),
                row[3],
                row[4],
                row[5].equals("t"),
                list(row[6]),
                list(row[7]),
                list(row[8]),
                Volatility.of(row[9]));
    }

    private static List<String> list(String field) {
        return field.isEmpty() ? List.of() : List.of(field.split(",", -1));
    }
}
