package io.lakegate.worker.sql.command;

import io.lakegate.config.SqlText;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The table that a COPY names.
 *
 * @param columns those that the data has, or none for all
 * @param condition the expression after WHERE
 */
public record CopyTable(
        List<String> name, List<String> columns, @Nullable Source condition) {
    /** As messages call it. */
    public String bareName() {
        return name.getLast();
    }

    /** What COPY TO reads. */
    public Command.Engine query() {
        String query =
                "SELECT %s FROM %s".formatted(columns.isEmpty() ? "*" : quoted(columns, ", "), quoted(name, "."));
        return Commands.engine(Lexer.statements(query).getFirst());
    }

    private static String quoted(List<String> names, String separator) {
        return names.stream().map(SqlText::identifier).collect(Collectors.joining(separator));
    }
}
