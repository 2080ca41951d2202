package io.lakegate.worker.sql.builtin.time;

import static io.lakegate.protocol.value.input.Calendar.DAY;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.VectorFunction;
import io.lakegate.worker.sql.rules.Vectors;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** to_char with a template that shows only the date. A table has far fewer days than rows, so each day's text is kept. */
final class DayTexts {
    static final JavaCall FUNCTION = new JavaCall("day_text", (VectorFunction) DayTexts::run, false, false);

    private static final int LONGEST_TEMPLATE = 40;

    /** About ninety years. Days that lie so far apart share a place. */
    private static final int PLACES = 1 << 15;

    private static final Pattern OF_DAY =
            Pattern.compile("I?Y{1,4}|Y,YYY|I[DW]?|I?D{1,3}|DAY|DY|MM|MON|MONTH|RM|Q|WW?|J|CC");

    /** Threads share the arrays with no lock. One that misses another's entry only makes it again. */
    private static final Cache<String, @Nullable Entry[]> KEPT =
            Caffeine.newBuilder().maximumSize(8).softValues().build();

    @SuppressWarnings("ArrayRecordComponent") // It is private, and never compared.
    private record Entry(long day, byte[] text) {}

    private DayTexts() {}

    static boolean takes(String template) {
        return !template.isEmpty()
                && template.length() <= LONGEST_TEMPLATE
                && Template.parse(template).parts().stream()
                        .allMatch(part -> !(part instanceof Template.Keyword key)
                                || OF_DAY.matcher(key.name()).matches());
    }

    /** The arguments are a timestamp and the template. */
    private static void run(Vectors vectors) {
        Vectors.Input moments = vectors.argument(0);
        String template = vectors.constantText(1);
        Datum[] values = {Datum.NULL, new Datum.Text(template)};
        Arguments arguments = new Arguments(Arrays.asList(values), vectors.environment());
        @Nullable
        Entry[] entries = KEPT.get(template, _ -> {
            if (!takes(template)) {
                throw Vectors.mismatch();
            }
            return new Entry[PLACES];
        });
        long[] micros = new long[vectors.size()];
        moments.readLongs(micros);
        for (int row = 0; row < micros.length; row++) {
            if (moments.isNull(row) || !ZoneShifts.isFinite(micros[row])) {
                vectors.result().setNull(row);
                continue;
            }
            long day = Math.floorDiv(micros[row], DAY);
            int place = (int) day & (PLACES - 1);
            Entry entry = entries[place];
            if (entry == null || entry.day() != day) {
                // Not from the vector, whose type a call by hand could choose so as to spoil the entry for others.
                values[0] = new Datum.Timestamp(micros[row] - Moments.EPOCH_SECONDS * 1_000_000);
                entry = new Entry(
                        day,
                        Objects.requireNonNull(TemplateOutput.ofMoment(arguments, false))
                                .getBytes(StandardCharsets.UTF_8));
                entries[place] = entry;
            }
            vectors.result().setBytes(row, entry.text(), 0, entry.text().length);
        }
    }
}
