package io.lakegate.worker.sql.command;

import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import java.util.List;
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
        Sql query = Sql.of("SELECT $1 FROM $2", columns.isEmpty() ? Sql.of("*") : Sql.names(columns), Sql.name(name));
        return Commands.engine(Lexer.statement(query.text()));
    }
}
