package io.lakegate.it.generated;

import java.util.List;

/**
 * The types of generated expressions, each with its columns, its values and the forms that give it. There are few
 * values, so that rows meet in joins and groups, and the floats add up exactly in any order.
 *
 * <p>In a form, {@code <int>} is an expression of that type, {@code <T>} one of the form's own type, and {@code <U>}
 * and {@code <V>} are of any two types. {@code <rows U>} is a query with such a column, and {@code <row U>} one that
 * has one row at most. {@code <op>} is a comparison.
 */
enum ValueKind {
    INT(
            "int",
            List.of("a int", "b bigint", "c smallint"),
            List.of("0", "1", "1", "2", "2", "3", "-1", "7", "32767", "-32768"),
            List.of(
                    "(<int> + <int>)",
                    "(<int> - <int>)",
                    "(<int> * -2)",
                    "(<int> * 0)",
                    "(<int> / 2)",
                    "(<int> % 3)",
                    "(- <int>)",
                    "abs(<int>)",
                    "length(<text>)",
                    "cardinality(<array>)",
                    "(<array>)[1]",
                    "(<numeric>)::int",
                    "(<bool>)::int"),
            List.of(
                    "count(*)",
                    "count(<U>)",
                    "count(DISTINCT <U>)",
                    "sum((<int>)::int)",
                    "sum(DISTINCT (<int>)::int)",
                    "bit_or(<int>)")),
    NUMERIC(
            "numeric(8,2)",
            List.of("n numeric(8,2)"),
            List.of("0", "1", "1.5", "2", "-0.01", "2.5", "999.99"),
            List.of("(<numeric> + <int>)", "(<numeric> - <numeric>)", "round(<numeric>)", "(<int>)::numeric(12,2)"),
            List.of("sum(<numeric>)")),
    FLOAT(
            "float8",
            List.of("f float8"),
            List.of("0", "-0", "1", "1.5", "-2.25", "2", "NaN", "Infinity", "-Infinity"),
            List.of("(<float> + <int>)", "(- <float>)", "floor(<float>)", "(<int>)::float8"),
            List.of("sum(<float>)")),
    TEXT(
            "text",
            List.of("s text", "v varchar(12)"),
            List.of("", "a", "a", "A", "ab", "b", "a ", "é", "1", "a%", "abcdefghijk", "abcdefghijz"),
            List.of("(<text> || <text>)", "lower(<text>)", "left(<text>, 1)", "concat(<text>, <int>)", "(<int>)::text"),
            List.of()),
    BOOL(
            "bool",
            List.of("ok bool"),
            List.of("true", "false"),
            List.of(
                    "(<U> <op> <U>)",
                    "(<U> <op> <U>)",
                    "(<U> = <U>)",
                    "(<int> <op> <int>)",
                    "(<int> <op> <numeric>)",
                    "(<int> <op> <float>)",
                    "(<date> <op> <timestamp>)",
                    "(<bool> AND <bool>)",
                    "(<bool> OR <bool>)",
                    "(NOT <bool>)",
                    "(<bool> IS NOT TRUE)",
                    "(<U> IS NULL)",
                    "(<U> IS NOT NULL)",
                    "(<U> IS DISTINCT FROM <U>)",
                    "(<U> IS NOT DISTINCT FROM <U>)",
                    "(<U> BETWEEN <U> AND <U>)",
                    "(<U> IN (<U>, <U>))",
                    "(<U> NOT IN (<U>, <U>, <U>))",
                    "((<U>, <V>) <op> (<U>, <V>))",
                    "(<text> LIKE 'a%')",
                    "(<text> NOT LIKE '%b_%')",
                    "(<int> <op> ANY (<array>))",
                    "(<int> <op> ALL (<array>))",
                    "EXISTS (<rows U>)",
                    "(NOT EXISTS (<rows U>))",
                    "(<U> IN (<rows U>))",
                    "(<U> NOT IN (<rows U>))",
                    "(<U> <op> ANY (<rows U>))",
                    "(<U> <op> ALL (<rows U>))",
                    "((<U>, <V>) IN (<rows U V>))",
                    "((<U>, <V>) NOT IN (<rows U V>))",
                    "((<U>, <V>) <op> ANY (<rows U V>))",
                    "((<U>, <V>) <op> ALL (<rows U V>))",
                    "((<U>, <V>) <op> (<row U V>))"),
            List.of("bool_and(<bool>)", "bool_or(<bool>)")),
    DATE(
            "date",
            List.of("d date"),
            List.of("2031-03-01", "2031-03-15", "2031-03-15", "1969-12-31", "2000-02-29", "infinity", "-infinity"),
            List.of("(<timestamp>)::date", "(<date> + 14)"),
            List.of()),
    TIMESTAMP(
            "timestamp",
            List.of("ts timestamp"),
            List.of("2031-03-01", "2031-03-15", "2031-03-15 12:30", "1969-12-31 23:59:59.5", "infinity"),
            List.of(
                    "date_trunc('month', <timestamp>)",
                    "date_trunc('day', <timestamp>)",
                    "(<date>)::timestamp",
                    "(<timestamp> + interval '14 days')",
                    "(<timestamp> - interval '1 month')"),
            List.of()),
    BYTES(
            "bytea",
            List.of("y bytea"),
            List.of("", "a", "\\x00", "\\x00ff", "\\xff"),
            List.of("(<bytes> || <bytes>)"),
            List.of()),
    ARRAY(
            "int[]",
            List.of("l int[]"),
            List.of("{}", "{1}", "{1,2}", "{2,1,1}", "{NULL}", "{1,NULL}"),
            List.of("ARRAY[(<int>)::int, (<int>)::int]", "(<array> || <array>)"),
            List.of());

    /** The forms that give any type. */
    static final List<String> COMMON_FORMS = List.of(
            "coalesce(<T>, <T>)",
            "nullif(<T>, <T>)",
            "greatest(<T>, <T>)",
            "CASE WHEN <bool> THEN <T> ELSE <T> END",
            "CASE WHEN <bool> THEN <T> END",
            "(<row T>)");

    final String type;
    final List<String> columns;
    final List<String> values;
    final List<String> forms;
    final List<String> aggregates;

    ValueKind(String type, List<String> columns, List<String> values, List<String> forms, List<String> aggregates) {
        this.type = type;
        this.columns = columns;
        this.values = values;
        this.forms = forms;
        this.aggregates = aggregates;
    }

    String constant(String value) {
        return this == INT ? "(%s)".formatted(value) : "'%s'::%s".formatted(value, type);
    }

    Phrase nothing() {
        return Phrase.of("NULL::" + type);
    }
}
