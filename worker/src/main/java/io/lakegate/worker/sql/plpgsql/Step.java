package io.lakegate.worker.sql.plpgsql;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A statement of PL/pgSQL. Its expressions and SQL stay text until they are reached. An absent label is empty. */
public sealed interface Step {
    /** DECLARE, BEGIN, EXCEPTION and END. */
    record Scope(String label, List<Declaration> declarations, List<Step> body, List<Handler> handlers)
            implements Step {}

    /** @param probe a query whose one column has the variable's type, or null for a record */
    record Declaration(
            String name,
            @Nullable String probe,
            boolean constant,
            boolean notNull,
            @Nullable String value) {}

    /** @param conditions names in lower case, or SQLSTATEs */
    record Handler(List<String> conditions, List<Step> body) {}

    record Assign(String variable, String value) implements Step {}

    record If(String condition, List<Step> then, List<Step> otherwise) implements Step {}

    record While(String label, String condition, List<Step> body) implements Step {}

    record Count(String label, String variable, boolean reverse, String from, String to, String by, List<Step> body)
            implements Step {}

    record ForRows(String label, List<String> targets, Sql query, List<Step> body) implements Step {}

    /** EXIT, or with {@code continues} CONTINUE. */
    record Leave(String label, boolean continues, String condition) implements Step {}

    record Return() implements Step {}

    /** @param discards whether rows may go unread, as with PERFORM and EXECUTE */
    record Run(Sql sql, List<String> targets, boolean strict, boolean discards) implements Step {}

    /** GET DIAGNOSTICS: the item that each variable gets. */
    record Diagnose(Map<String, String> items) implements Step {}

    /** @param options expressions, under the names of RAISE's USING */
    record Raise(String level, @Nullable String format, List<String> arguments, Map<String, String> options)
            implements Step {}

    record Reraise() implements Step {}

    /** @param computed whether the text is an expression that gives the statement, whose parameters are {@code using} */
    record Sql(String text, boolean computed, List<String> using) {
        static Sql of(String text) {
            return new Sql(text, false, List.of());
        }
    }
}
