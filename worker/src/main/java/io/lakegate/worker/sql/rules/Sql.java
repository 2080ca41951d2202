package io.lakegate.worker.sql.rules;

import io.lakegate.config.SqlText;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.lex.MappedSql;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** A piece of DuckDB's SQL. Pieces share their parts, so building a statement takes time in step with its size. */
public sealed interface Sql {
    record Text(String text) implements Sql {}

    record Sequence(List<Sql> parts) implements Sql {}

    /** Stands for what the client wrote at this index. */
    record Located(int at, Sql sql) implements Sql {}

    /** The client's $n, whose type may not be known until the whole statement has been read. */
    record Parameter(int number) implements Sql {}

    static Sql empty() {
        return new Text("");
    }

    /** Our own text, never a user's. */
    static Sql raw(String text) {
        return new Text(text);
    }

    static Sql name(String identifier) {
        return new Text(SqlText.identifier(identifier));
    }

    static Sql literal(String text) {
        return new Text(SqlText.literal(text));
    }

    /** Fills $1 to $9 in our own template. A filling is Sql, a Value, a list of those, a number or our own text. */
    static Sql of(String template, Object... fillings) {
        List<Sql> parts = new ArrayList<>();
        int copied = 0;
        for (int at = template.indexOf('$'); at >= 0; at = template.indexOf('$', at + 1)) {
            int number = at + 1 < template.length() ? template.charAt(at + 1) - '0' : 0;
            if (number >= 1 && number <= 9) {
                parts.add(new Text(template.substring(copied, at)));
                parts.add(from(fillings[number - 1]));
                copied = at + 2;
            }
        }
        parts.add(new Text(template.substring(copied)));
        return new Sequence(parts);
    }

    static Sql join(String separator, List<?> items) {
        List<Sql> parts = new ArrayList<>(2 * items.size());
        Sql between = new Text(separator);
        for (Object item : items) {
            if (!parts.isEmpty()) {
                parts.add(between);
            }
            parts.add(from(item));
        }
        return new Sequence(parts);
    }

    /** The keywords and then the items with commas, or nothing if there are no items. */
    static Sql clause(String keywords, List<?> items) {
        return items.isEmpty() ? empty() : of(" $1 $2", keywords, items);
    }

    private static Sql from(Object filling) {
        return switch (filling) {
            case Sql sql -> sql;
            case Value value -> value.sql();
            case List<?> items -> join(", ", items);
            default -> new Text(filling.toString());
        };
    }

    /** It takes time in step with the limit, however long the piece is. */
    default boolean isShorterThan(int limit) {
        return roomAfter(this, limit) > 0;
    }

    private static int roomAfter(Sql sql, int room) {
        return switch (sql) {
            case Text text -> room - text.text().length();
            case Parameter _ -> room - 1;
            case Located located -> roomAfter(located.sql(), room);
            case Sequence sequence -> {
                int left = room;
                for (int i = 0; i < sequence.parts().size() && left > 0; i++) {
                    left = roomAfter(sequence.parts().get(i), left);
                }
                yield left;
            }
        };
    }

    /** Whether it may give another value each time that it is evaluated. */
    default boolean isVolatile() {
        String text = text();
        return Stream.of("random", "uuid", JavaCall.VOLATILE_FUNCTION).anyMatch(word -> text.contains(word + "("))
                || text.contains("uuidv");
    }

    /** The text, for comparing two pieces. */
    default String text() {
        return render("", number -> "$" + number).text();
    }

    default MappedSql render(String clientText, IntFunction<String> parameters) {
        MappedSql.Builder out = new MappedSql.Builder(clientText);
        // A rule may use an operand several times, so nested rules can multiply a statement's size.
        write(this, -1, out, parameters, (16 << 20) + 16L * clientText.length());
        return out.build();
    }

    private static void write(Sql sql, int at, MappedSql.Builder out, IntFunction<String> parameters, long limit) {
        if (out.length() > limit) {
            throw new SqlException(SqlState.STATEMENT_TOO_COMPLEX, "statement is too large once rewritten for DuckDB")
                    .withHint("Move deeply nested expressions into a subquery or WITH clause.");
        }
        switch (sql) {
            case Text text -> out.add(text.text(), at);
            case Parameter parameter -> out.add(parameters.apply(parameter.number()), at);
            case Located located -> write(located.sql(), located.at(), out, parameters, limit);
            case Sequence sequence -> sequence.parts().forEach(part -> write(part, at, out, parameters, limit));
        }
    }
}
