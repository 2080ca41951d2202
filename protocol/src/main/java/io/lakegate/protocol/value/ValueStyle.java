package io.lakegate.protocol.value;

import java.time.ZoneId;
import java.time.ZoneOffset;

/**
 * The session settings that shape the text form of a value. Dates are always printed in ISO style.
 *
 * @param dateOrder how to read an ambiguous date such as 01/02/2030 (the second half of DateStyle)
 * @param extraFloatDigits above zero, floats print in the shortest form that reads back exactly
 * @param hexBytea whether bytea_output is hex rather than escape
 */
public record ValueStyle(
        ZoneId zone, DateOrder dateOrder, IntervalStyle intervalStyle, int extraFloatDigits, boolean hexBytea) {
    public static final ValueStyle DEFAULT =
            new ValueStyle(ZoneOffset.UTC, DateOrder.MDY, IntervalStyle.POSTGRES, 1, true);

    public enum DateOrder {
        MDY,
        DMY,
        YMD
    }

    public enum IntervalStyle {
        POSTGRES,
        POSTGRES_VERBOSE,
        SQL_STANDARD,
        ISO_8601
    }
}
