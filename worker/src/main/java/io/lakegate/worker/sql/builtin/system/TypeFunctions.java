package io.lakegate.worker.sql.builtin.system;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.reference.ReferenceTable;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.JavaFunction;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Lazy;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Functions that describe types and encodings. */
final class TypeFunctions {
    private static final Lazy<List<String[]>> ENCODINGS = new Lazy<>(ReferenceTable.ENCODINGS::rows);

    private TypeFunctions() {}

    static void addTo(RuleBook rules) {
        rules.add("pg_typeof(any)", TypeFunctions::typeOf);
        rules.ofCatalog("format_type(*)", JavaCall.lenient("format_type", TypeFunctions::format));
        rules.ofCatalog(
                "oidvectortypes(*)",
                a -> a.array(0).stream()
                        .map(type -> format(a.catalog(), ((Datum.Int) type).value(), null))
                        .collect(Collectors.joining(", ")));
        rules.java(
                "pg_encoding_to_char(int4)", a -> encoding(a).map(row -> row[0]).orElse(""));
        JavaFunction longest =
                a -> encoding(a).map(row -> Integer.valueOf(row[1])).orElse(null);
        rules.java("pg_encoding_max_length(int4)", longest);
        JavaFunction number =
                a -> ENCODINGS.get().stream().map(row -> bare(row[0])).toList().indexOf(bare(a.text(0)));
        rules.java("pg_char_to_encoding(name)", number);
        // What information_schema says of a type, given its OID and modifier.
        rules.sql("_pg_truetypid(*)", "CASE ($2).typtype WHEN 'd' THEN ($2).typbasetype ELSE ($1).atttypid END");
        rules.sql("_pg_truetypmod(*)", "CASE ($2).typtype WHEN 'd' THEN ($2).typtypmod ELSE ($1).atttypmod END");
        rules.sql("_pg_char_max_length(*)", """
                CASE WHEN $2 = -1 THEN NULL WHEN $1 IN (1042, 1043) THEN $2 - 4 WHEN $1 IN (1560, 1562) THEN $2 END""");
        rules.sql("_pg_char_octet_length(*)", """
                CASE WHEN $1 IN (25, 1042, 1043) AND $2 = -1 THEN 1073741824 WHEN $1 IN (1042, 1043) THEN ($2 - 4) * 4 END""");
        rules.sql("_pg_numeric_precision(*)", """
                CASE $1 WHEN 21 THEN 16 WHEN 23 THEN 32 WHEN 20 THEN 64 WHEN 700 THEN 24 WHEN 701 THEN 53 \
                WHEN 1700 THEN ((nullif($2, -1) - 4) >> 16) & 65535 END""");
        rules.sql("_pg_numeric_precision_radix(*)", """
                CASE WHEN $1 IN (20, 21, 23, 700, 701) THEN 2 WHEN $1 = 1700 THEN 10 END""");
        rules.sql("_pg_numeric_scale(*)", """
                CASE WHEN $1 IN (20, 21, 23) THEN 0 WHEN $1 = 1700 THEN (nullif($2, -1) - 4) & 65535 END""");
        rules.sql("_pg_datetime_precision(*)", """
                CASE WHEN $1 = 1082 THEN 0 WHEN $1 IN (1083, 1114, 1184, 1186, 1266) \
                THEN CASE WHEN ($2 & 65535) = 65535 THEN 6 ELSE $2 & 65535 END END""");
        rules.java("_pg_interval_type(oid,int4)", arguments -> {
            String fields = TypeText.intervalFields(arguments.int4(1)).toUpperCase(Locale.ROOT);
            boolean limited = arguments.integer(0) == BaseType.INTERVAL.oid() && !fields.isEmpty();
            return limited ? fields + TypeText.intervalPrecision(arguments.int4(1)) : null;
        });
    }

    private static Value typeOf(Invocation call) {
        Value value = call.argument(0);
        Value type = Constants.of(new Datum.Int(value.type().onWire().oid()), call.result());
        // The argument stays, since an aggregate or a set in it decides how many rows there are.
        return value.constant() != null ? type : call.typed("CASE WHEN $1 IS NULL THEN $2 ELSE $2 END", value, type);
    }

    private static @Nullable String format(Arguments arguments) {
        Integer modifier = arguments.isNull(1) ? null : arguments.int4(1);
        return arguments.isNull(0) ? null : format(arguments.catalog(), arguments.integer(0), modifier);
    }

    private static String format(Catalog catalog, long type, @Nullable Integer modifier) {
        return type == 0 ? "-" : TypeText.format(catalog, type, modifier).orElse("???");
    }

    private static Optional<String[]> encoding(Arguments arguments) {
        List<String[]> known = ENCODINGS.get();
        int number = arguments.int4(0);
        return number >= 0 && number < known.size() ? Optional.of(known.get(number)) : Optional.empty();
    }

    private static String bare(String encoding) {
        return encoding.toUpperCase(Locale.ROOT).replaceAll("[^A-Z0-9]", "").replace("UNICODE", "UTF8");
    }
}
