package io.lakegate.it.differential;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Reply;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** How close Lakegate's reply is to PostgreSQL's. */
enum Grade {
    /** The same rows, column names, types and tag, or the same SQLSTATE. */
    EXACT,
    /** The same values, fractions to twelve digits, with another name, type, tag or number of trailing zeros. */
    VALUES,
    /** An error where PostgreSQL answers, or another SQLSTATE. */
    REFUSED,
    /** Another answer, or one where PostgreSQL refuses. Nobody is told, so this is the worst. */
    WRONG;

    private static final Set<Integer> FRACTIONAL = Set.of(700, 701, 1700);

    static Grade of(Reply postgres, Reply lakegate) {
        if (failed(lakegate)) {
            return failed(postgres)
                            && postgres.error()
                                    .sqlState()
                                    .equals(lakegate.error().sqlState())
                    ? EXACT
                    : REFUSED;
        }
        if (failed(postgres)) {
            return WRONG;
        }
        if (lines(postgres).equals(lines(lakegate))) {
            return EXACT;
        }
        boolean same = postgres.rows().size() == lakegate.rows().size()
                && postgres.copied().equals(lakegate.copied())
                && postgres.status() == lakegate.status()
                && counts(postgres).equals(counts(lakegate));
        for (int row = 0; same && row < postgres.rows().size(); row++) {
            same = sameRow(postgres.rows().get(row), lakegate.rows().get(row), postgres.fields());
        }
        return same ? VALUES : WRONG;
    }

    static boolean failed(Reply reply) {
        return !reply.all(Backend.ErrorResponse.class).isEmpty();
    }

    /** Notices are advice, and not part of the answer. */
    static List<String> lines(Reply reply) {
        return reply.transcript().stream()
                .filter(line -> !line.startsWith("NoticeResponse"))
                .toList();
    }

    private static List<String> counts(Reply reply) {
        return reply.tags().stream().map(tag -> tag.replaceAll("\\D", "")).toList();
    }

    private static boolean sameRow(List<String> expected, List<String> actual, List<Backend.Field> fields) {
        boolean same = expected.size() == actual.size();
        for (int i = 0; same && i < expected.size(); i++) {
            same = Objects.equals(expected.get(i), actual.get(i))
                    || (FRACTIONAL.contains(fields.get(i).oid()) && close(expected.get(i), actual.get(i)));
        }
        return same;
    }

    private static boolean close(String expected, String actual) {
        if (expected == null || actual == null || !(expected + actual).matches("[-+.e\\d]+")) {
            return false;
        }
        BigDecimal wanted = new BigDecimal(expected);
        return wanted.subtract(new BigDecimal(actual))
                        .abs()
                        .compareTo(wanted.abs().movePointLeft(12))
                <= 0;
    }
}
