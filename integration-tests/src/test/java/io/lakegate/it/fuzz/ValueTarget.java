package io.lakegate.it.fuzz;

import io.lakegate.protocol.WireReader;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.protocol.value.input.BinaryInput;
import io.lakegate.protocol.value.input.TextInput;
import io.lakegate.protocol.value.input.Utf8;
import java.nio.ByteBuffer;
import java.time.ZoneId;
import java.util.Arrays;

/** The first byte picks a type, and the second has flags. The rest is read as its text form, and as its binary form. */
public final class ValueTarget {
    static final int ARRAY = 1;

    private static final int MODIFIED = 2;
    private static final ZoneId ZONE = ZoneId.of("Europe/Paris");

    private ValueTarget() {}

    public static void fuzzerTestOneInput(byte[] input) {
        if (input.length < 2) {
            return;
        }
        BaseType base = pick(BaseType.values(), input[0]);
        int flags = input[1];
        PgType type =
                new PgType(base, (flags & ARRAY) != 0, (flags & MODIFIED) != 0 ? modifier(base) : PgType.NO_MODIFIER);
        ValueStyle style = new ValueStyle(
                ZONE,
                pick(ValueStyle.DateOrder.values(), flags >> 2 & 3),
                pick(ValueStyle.IntervalStyle.values(), flags >> 4),
                1,
                true);
        byte[] value = Arrays.copyOfRange(input, 2, input.length);
        Verdict.on(() -> BinaryInput.read(type, new WireReader(ByteBuffer.wrap(value))));
        Verdict.on(() -> {
            Utf8.check(value, 0, value.length);
            TextInput.parse(type, value, 0, value.length, style);
        });
    }

    private static int modifier(BaseType base) {
        return switch (base) {
            case NUMERIC -> PgType.numeric(10, 2).modifier();
            case VARCHAR, BPCHAR, BIT, VARBIT -> 8;
            case TIME, TIMETZ, TIMESTAMP, TIMESTAMPTZ -> 3;
            default -> PgType.NO_MODIFIER;
        };
    }

    private static <T> T pick(T[] choices, int number) {
        return choices[(number & 0xff) % choices.length];
    }
}
