package io.lakegate.it;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Edge cases and seeded random values of one type.
 *
 * @param lakegate the expression that makes a value from the text {@code s}
 * @param postgres the same for PostgreSQL
 */
record TypeSample(String name, String lakegate, String postgres, List<String> texts) {
    private static final int RANDOM_VALUES = 150;
    private static final String DAY = "(DATE '2000-01-01' + split_part(s, ' ', 1)::int4)";
    private static final String MOMENT = "(" + DAY + " + split_part(s, ' ', 2)::time)";
    private static final String[] WORDS =
            "a|N|NULL|null| |,|\"|\\|\\.|\\N|{|}|(|)|'|\t|\n|\r|\b|\f|\013|\001|é|😀|0|;|plain words".split("\\|");

    static final TypeSample TEXT = cast("text", TypeSample::words, Stream.concat(Stream.of(""), Stream.of(WORDS)));
    static final TypeSample FLOAT8 = cast(
            "float8",
            TypeSample::float8,
            Stream.concat(
                    split("NaN|Infinity|-Infinity|0|-0|1e23|5e-324|1e15|1e14|0.0001|0.00001|1.7976931348623157e308"),
                    IntStream.range(-1074, 1024).filter(e -> e % 7 == 0).mapToObj(e -> "" + Math.scalb(1.0, e))));
    static final TypeSample FLOAT4 = cast(
            "float4",
            TypeSample::float4,
            Stream.concat(
                    split("NaN|Infinity|-Infinity|0|-0|123456|1234567|33554448|3.4028235e38"),
                    IntStream.range(-149, 128).mapToObj(e -> "" + Math.scalb(1f, e))));
    static final TypeSample INTERVAL = same(
            "interval",
            "(split_part(s, ' ', 1) || ' months')::interval + (split_part(s, ' ', 2) || ' days')::interval"
                    + " + (split_part(s, ' ', 3) || ' microseconds')::interval",
            TypeSample::interval,
            split("0 0 0|0 0 1000000|0 0 -1000000|12 0 0|-1 0 0|0 1 0|0 -1 1|-1 1 0|-12 0 1|0 0 -500000"
                    + "|-2147483647 -2147483647 -9223372036854775807|2147483647 2147483647 9223372036854775807"));
    static final TypeSample BYTEA =
            of("bytea", "from_hex(s)", "decode(s, 'hex')", TypeSample::hex, split("|00|5c|7e7f801f20"));
    static final TypeSample TIMESTAMPTZ = same(
            "timestamptz",
            "(" + MOMENT + " AT TIME ZONE 'UTC')",
            TypeSample::moment,
            split("-730119 00:00|-730120 23:59:59|8856 00:59:59.999999|8856 01:00|-10958 23:59:59.5"));

    static List<TypeSample> all() {
        return List.of(
                cast("bool", r -> "" + r.nextBoolean(), Stream.empty()),
                cast("int2", r -> "" + (short) r.nextInt(), split("0|-32768|32767")),
                cast("int4", r -> "" + (r.nextInt() >> r.nextInt(32)), split("-2147483648|2147483647")),
                cast("int8", r -> "" + (r.nextLong() >> r.nextInt(64)), split(Long.MIN_VALUE + "|" + Long.MAX_VALUE)),
                FLOAT4,
                FLOAT8,
                numeric(4, 1),
                numeric(9, 9),
                numeric(15, 2),
                numeric(18, 7),
                numeric(38, 0),
                numeric(38, 11),
                numeric(38, 38),
                TEXT,
                BYTEA,
                cast("uuid", r -> "" + new UUID(r.nextLong(), r.nextLong()), Stream.of("" + new UUID(0, 0))),
                of(
                        "varbit",
                        "s::bitstring",
                        "s::varbit",
                        r -> new BigInteger(1 + r.nextInt(120), r).toString(2),
                        split("0|00000000|000000001")),
                cast(
                        "json",
                        r -> "{\"k%d\" :%s, \"b\":[%s ,{}]}"
                                .formatted(r.nextInt(99), r.nextDouble() * 1e9, r.nextInt()),
                        split("null|\"\\u00e9\\n\"|{\"a\":1,\"a\":2}| [ ] ")),
                cast(
                        "date",
                        r -> "" + LocalDate.ofEpochDay(r.nextInt(-40_000, 60_000)),
                        split("infinity|-infinity|0001-01-01|10000-01-01")),
                same("far date", DAY, r -> "" + r.nextInt(-2_400_000, 4_000_000), split("-730119|-730120")),
                cast("time", TypeSample::time, split("00:00:00|24:00:00|23:59:59.999999")),
                cast(
                        "timetz",
                        r -> "%s%+03d:%02d".formatted(time(r), r.nextInt(-15, 16), 15 * r.nextInt(4)),
                        split("24:00:00-15:59:59|00:00:00+15:59:59")),
                cast(
                        "timestamp",
                        r -> LocalDate.ofEpochDay(r.nextInt(30_000)) + " " + time(r),
                        split("infinity|-infinity|294246-01-01 00:00:00")),
                same("far timestamp", MOMENT, TypeSample::moment, split("-730120 23:59:59.999999")),
                cast("timestamptz", r -> "2024-03-31 " + time(r) + "+02", split("infinity|-infinity")),
                TIMESTAMPTZ,
                INTERVAL);
    }

    /** A query with a row for each value and one for NULL. The value is called {@code v} in {@code columns}. */
    String query(String expression, String columns) {
        String rows = IntStream.range(0, texts.size())
                .mapToObj(i -> "(%d, '%s')".formatted(i, texts.get(i).replace("'", "''")))
                .collect(joining(", "));
        return "SELECT %s FROM (SELECT i, %s AS v FROM (VALUES (-1, NULL), %s) t(i, s)) t ORDER BY i"
                .formatted(columns, expression, rows);
    }

    @Override
    public String toString() {
        return name;
    }

    private static TypeSample cast(String type, Function<Random, String> value, Stream<String> edges) {
        return same(type, "s::" + type, value, edges);
    }

    private static TypeSample same(String name, String sql, Function<Random, String> value, Stream<String> edges) {
        return of(name, sql, sql, value, edges);
    }

    private static TypeSample of(
            String name, String lakegate, String postgres, Function<Random, String> value, Stream<String> edges) {
        Random random = new Random(name.hashCode());
        Stream<String> values = Stream.generate(() -> value.apply(random)).limit(RANDOM_VALUES);
        return new TypeSample(
                name, lakegate, postgres, Stream.concat(edges, values).toList());
    }

    private static TypeSample numeric(int precision, int scale) {
        BigInteger bound = BigInteger.TEN.pow(precision);
        String largest = new BigDecimal(bound.subtract(BigInteger.ONE), scale).toPlainString();
        return cast(
                "numeric(%d,%d)".formatted(precision, scale),
                r -> {
                    BigInteger digits =
                            new BigInteger(r.nextInt(4 * precision), r).multiply(BigInteger.TEN.pow(r.nextInt(6)));
                    return (r.nextBoolean() ? "-" : "") + new BigDecimal(digits.mod(bound), scale).toPlainString();
                },
                Stream.of("0", largest, "-" + largest));
    }

    private static Stream<String> split(String texts) {
        return Stream.of(texts.split("\\|"));
    }

    private static String words(Random random) {
        return random.ints(random.nextInt(12), 0, WORDS.length)
                .mapToObj(i -> WORDS[i])
                .collect(joining());
    }

    private static String float8(Random random) {
        return random.nextBoolean()
                ? "" + Double.longBitsToDouble(random.nextLong())
                : random.nextInt(-99_999, 99_999) + "e" + random.nextInt(-12, 25);
    }

    private static String float4(Random random) {
        return random.nextBoolean()
                ? "" + Float.intBitsToFloat(random.nextInt())
                : random.nextInt(-9999, 9999) + "e" + random.nextInt(-9, 12);
    }

    private static String hex(Random random) {
        byte[] bytes = new byte[random.nextInt(80)];
        random.nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }

    private static String time(Random random) {
        long unit = (long) Math.pow(10, random.nextInt(3, 10));
        return "%tT.%<tN"
                .formatted(LocalTime.ofNanoOfDay(random.nextLong(86_400_000_000_000L) / unit * unit))
                .substring(0, 15);
    }

    private static String moment(Random random) {
        int reach = random.nextBoolean() ? 50_000 : 2_400_000;
        return random.nextInt(-reach, reach) + " " + time(random);
    }

    private static String interval(Random random) {
        return "%d %d %d"
                .formatted(
                        part(random, 40),
                        part(random, 400),
                        part(random, 400_000) * (long) Math.pow(10, random.nextInt(10)));
    }

    private static int part(Random random, int reach) {
        return random.nextInt(3) == 0 ? 0 : random.nextInt(-reach, reach) >> random.nextInt(6);
    }
}
