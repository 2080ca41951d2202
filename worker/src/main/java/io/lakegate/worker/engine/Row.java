package io.lakegate.worker.engine;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One of {@link Rows}. Columns count from zero. */
public record Row(List<@Nullable String> values) {
    /** NULL gives the empty text. */
    public String text(int column) {
        return Objects.requireNonNullElse(values.get(column), "");
    }

    public @Nullable String textOrNull(int column) {
        return values.get(column);
    }

    public long number(int column) {
        return Long.parseLong(text(column));
    }

    public int integer(int column) {
        return Integer.parseInt(text(column));
    }

    /** NULL gives false. */
    public boolean isTrue(int column) {
        return "true".equals(values.get(column));
    }

    public boolean isNull(int column) {
        return values.get(column) == null;
    }
}
