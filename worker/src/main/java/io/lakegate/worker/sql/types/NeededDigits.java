package io.lakegate.worker.sql.types;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.fragment.Fragment;
import io.lakegate.worker.sql.fragment.Sql;
import java.math.BigDecimal;

/** How many digits some numbers need before the point, and how many after it. Zeros at either end do not count. */
public record NeededDigits(int whole, int fraction) {

    /** Room to spare on each side of the point, so that the next value seldom moves it again. */
    private static final int MARGIN = 4;

    public static NeededDigits of(BigDecimal number) {
        BigDecimal bare = number.stripTrailingZeros();
        return new NeededDigits(
                bare.signum() == 0 ? 0 : Math.max(0, bare.precision() - bare.scale()), Math.max(0, bare.scale()));
    }

    /** A subquery that measures a number's text, or a list of them, over these rows. {@link #parse} reads its result. */
    public static Sql query(Fragment text, Sql rows) {
        return Sql.of("""
                (SELECT concat(coalesce(max(length(ltrim(split_part(_text, '.', 1), '-0'))), 0), ' ',
                    coalesce(max(length(rtrim(split_part(_text, '.', 2), '0'))), 0))
                FROM (SELECT unnest([$1], recursive := true) AS _text FROM $2))""", text, rows);
    }

    public static NeededDigits parse(String measured) {
        String[] counts = measured.split(" ", -1);
        return new NeededDigits(Integer.parseInt(counts[0]), Integer.parseInt(counts[1]));
    }

    public NeededDigits and(NeededDigits other) {
        return new NeededDigits(Math.max(whole, other.whole), Math.max(fraction, other.fraction));
    }

    /** Whether a decimal of 38 digits with this scale holds them. */
    public boolean fit(int scale) {
        return fraction <= scale && whole <= SqlType.MAX_DIGITS - scale;
    }

    /** The type of a plain numeric column that holds them, with its point as near to the usual place as is wise. */
    public SqlType typeOf(String column) {
        long spare = (long) SqlType.MAX_DIGITS - whole - fraction;
        if (spare < 0) {
            throw SqlState.NUMERIC_VALUE_OUT_OF_RANGE
                    .error(
                            "the values of column \"%s\" need %d digits before the point and %d after, and a numeric column holds %d in all",
                            column, whole, fraction, SqlType.MAX_DIGITS)
                    .withHint("Round the values, or declare the column with a scale or as double precision.");
        }
        int margin = (int) Math.min(spare / 2, MARGIN);
        return fit(SqlType.WIDE_SCALE)
                ? SqlType.NUMERIC
                : SqlType.numeric(
                        Math.clamp(SqlType.WIDE_SCALE, fraction + margin, SqlType.MAX_DIGITS - whole - margin), true);
    }
}
