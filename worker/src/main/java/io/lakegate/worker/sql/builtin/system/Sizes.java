package io.lakegate.worker.sql.builtin.system;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.JavaFunction;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.schema.Catalog;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The sizes of tables, which are those of their data files, and sizes as people write them. */
final class Sizes {
    private static final List<String> UNITS = List.of("bytes", "kB", "MB", "GB", "TB", "PB");
    private static final BigDecimal KILO = BigDecimal.valueOf(1024);
    private static final Pattern SIZE =
            Pattern.compile("\\s*+([+-]?(?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][+-]?\\d{1,3})?)\\s*+(.*)", Pattern.DOTALL);

    private Sizes() {}

    static void addTo(RuleBook rules) {
        eachTime(rules, "pg_relation_size(*) pg_table_size(*) pg_total_relation_size(*)", Sizes::ofRelation);
        eachTime(rules, "pg_database_size(*)", a -> Privileges.isDatabase(a.catalog(), a.get(0)) ? ofLake(a) : null);

        eachTime(rules, "pg_tablespace_size(*)", a -> Privileges.isDefaultTablespace(a.get(0)) ? ofLake(a) : 0);
        rules.lookup(
                "pg_indexes_size(*)", a -> a.catalog().relation(a.integer(0)).map(_ -> 0));
        rules.java("pg_size_pretty(int8) pg_size_pretty(numeric)", a -> pretty(a.numeric(0)));
        rules.java("pg_size_bytes(text)", a -> bytes(a.text(0)));
    }

    private static void eachTime(RuleBook rules, String names, JavaFunction function) {
        rules.ofCatalog(names, JavaCall.eachTime(names.substring(0, names.indexOf('(')), function));
    }

    private static @Nullable Long ofRelation(Arguments arguments) {
        String fork = arguments.count() > 1 ? arguments.text(1) : "main";
        if (!List.of("main", "fsm", "vm", "init").contains(fork)) {
            throw SqlState.INVALID_PARAMETER_VALUE.error("invalid fork name");
        }
        Catalog catalog = arguments.catalog();
        return catalog.relation(arguments.integer(0))
                .map(relation -> fork.equals("main") ? catalog.size(relation).bytes() : 0)
                .orElse(null);
    }

    private static long ofLake(Arguments arguments) {
        return arguments.catalog().sizes().get().values().stream()
                .mapToLong(Catalog.Size::bytes)
                .sum();
    }

    /** A unit serves until the number, rounded half away from zero, reaches 10240. */
    private static String pretty(BigDecimal bytes) {
        BigDecimal limit = KILO.multiply(BigDecimal.TEN);
        BigDecimal number = bytes;
        int unit = 0;
        while (number.abs().compareTo(limit) >= 0 && unit < UNITS.size() - 1) {
            number = bytes.divide(KILO.pow(++unit), 0, RoundingMode.HALF_UP);
        }
        return number.toPlainString() + " " + UNITS.get(unit);
    }

    private static long bytes(String text) {
        Matcher size = SIZE.matcher(text);
        if (size.matches()) {
            String unit = size.group(2).strip();
            for (int i = 0; i < UNITS.size(); i++) {
                if (unit.isEmpty() || UNITS.get(i).equalsIgnoreCase(unit)) {
                    BigDecimal bytes = new BigDecimal(size.group(1)).multiply(KILO.pow(i));
                    return bytes.setScale(0, RoundingMode.HALF_UP).longValueExact();
                }
            }
        }
        throw SqlState.INVALID_PARAMETER_VALUE.error("invalid size: \"%s\"", text);
    }
}
