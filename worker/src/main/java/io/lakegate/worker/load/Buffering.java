package io.lakegate.worker.load;

import io.lakegate.worker.staging.RowBuffers;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Whether a COPY's rows are held for its caller to insert, rather than streamed into the table.
 *
 * @param limit the bytes of memory beyond which they are streamed after all
 * @param required the columns in which a NULL is refused as it is read. Null for those that DuckDB would refuse it in
 */
public record Buffering(
        @Nullable RowBuffers buffers, long limit, @Nullable Set<String> required) {
    public static final Buffering NEVER = new Buffering(null, 0, null);

    /** The last column of held rows: the number of the line on which the row ends. */
    public static final String LINE = "lakegate line";
}
