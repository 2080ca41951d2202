package io.lakegate.protocol.copy;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One option as a COPY statement spells it.
 *
 * @param name in lower case
 * @param value its word, string or number; {@code *} for "every column"; null if it has none
 * @param columns its parenthesised list, if it has one
 */
public record CopyOption(
        String name, @Nullable String value, @Nullable List<String> columns) {}
