package io.lakegate.worker.sql.command;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.lex.MappedSql;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;

/** The $n of a statement. PostgreSQL allows gaps in their numbers and DuckDB does not, so DuckDB gets its own. */
public final class Placeholders {
    private static final int LIMIT = 65_535;

    private final Source source;
    private final List<Token> tokens;
    private final int[] numbers;

    public Placeholders(Source source) {
        this.source = source;
        tokens = source.tokens().stream()
                .filter(token -> token.kind() == Token.Kind.PARAMETER)
                .toList();
        numbers = tokens.stream().mapToInt(this::number).sorted().distinct().toArray();
    }

    /** The client's numbers that the statement uses, in the order of DuckDB's. */
    public int[] numbers() {
        return numbers.clone();
    }

    public int highest() {
        return numbers.length == 0 ? 0 : numbers[numbers.length - 1];
    }

    public String engineName(int number) {
        return "$" + (Arrays.binarySearch(numbers, number) + 1);
    }

    /** For a statement that comes without a way to give values. */
    public void requireNone() {
        if (!tokens.isEmpty()) {
            throw undefined(tokens.getFirst());
        }
    }

    /** The statement, with this text in the place of each parameter. */
    public MappedSql render(IntFunction<String> replacement) {
        MappedSql.Builder sql = new MappedSql.Builder(source.text());
        int copied = source.start();
        for (Token token : tokens) {
            sql.copy(copied, token.start()).add(replacement.apply(number(token)), token.start());
            copied = token.end();
        }
        return sql.copy(copied, source.end()).build();
    }

    private int number(Token token) {
        int number = token.value().length() > 9 ? 0 : Integer.parseInt(token.value());
        if (number < 1 || number > LIMIT) {
            throw undefined(token);
        }
        return number;
    }

    private RuntimeException undefined(Token token) {
        return source.error(SqlState.UNDEFINED_PARAMETER, "there is no parameter $" + token.value(), token);
    }
}
