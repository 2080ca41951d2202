package io.lakegate.worker.sql.command;

import static java.util.stream.Collectors.joining;

import io.lakegate.config.SqlText;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.types.Signature;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * An INSERT that always writes exactly one row, whatever the runs before it wrote. Many runs of it are therefore one
 * INSERT of a query.
 *
 * @param head up to the list of columns
 * @param columns none if it has no such list
 * @param overriding the clause of that name, or nothing
 * @param tail ON CONFLICT and RETURNING, or nothing
 */
public record RowInsert(
        String head, List<String> table, List<String> columns, String overriding, List<Source> cells, String tail) {
    /** These tell of earlier runs, or change later ones. */
    private static final Set<String> DEPENDENT = Set.of("currval", "lastval", "setval", "set_config");

    public static Optional<RowInsert> of(Source source) {
        TokenCursor in = new TokenCursor(source);
        if (!in.accept("insert", "into")) {
            return Optional.empty();
        }
        List<String> table = in.qualifiedName();
        if (in.accept("as")) {
            in.name();
        }
        String head = text(source, 0, in.index());
        boolean hasList = in.at("(") && (in.peek(2).is(",") || in.peek(2).is(")"));
        List<String> columns = hasList ? in.nameList() : List.of();
        int start = in.index();
        if (in.accept("overriding")) {
            in.moveTo(in.index() + 2);
        }
        String overriding = text(source, start, in.index());
        if (!in.accept("values", "(")
                || !isIndependent(
                        source.tokens().subList(in.index() - 1, source.tokens().size()))) {
            return Optional.empty();
        }
        List<Source> cells = in.separated(",", () -> cell(in));
        in.expect(")");
        String tail = text(source, in.index(), source.tokens().size() - 1);
        return writesOneRow(in)
                ? Optional.of(new RowInsert(head, table, columns, overriding, cells, tail))
                : Optional.empty();
    }

    private static boolean isIndependent(List<Token> tokens) {
        return IntStream.range(1, tokens.size())
                .filter(i -> tokens.get(i).is("("))
                .noneMatch(i -> startsQuery(tokens.get(i + 1))
                        || isDependentCall(tokens.get(i - 1).value()));
    }

    /** Whether this word, after a parenthesis, makes that a subquery. */
    static boolean startsQuery(Token word) {
        return word.is("select") || word.is("values") || word.is("table") || word.is("with") || word.is("from");
    }

    private static boolean isDependentCall(String function) {
        return DEPENDENT.contains(function)
                || function.contains("_advisory_")
                || Signature.named(function).stream().anyMatch(Signature::returnsSet);
    }

    private static Source cell(TokenCursor in) {
        int start = in.index();
        do {
            in.skip();
        } while (!in.at(",") && !in.at(")"));
        return in.source().slice(start, in.index());
    }

    /** DO NOTHING and WHERE may skip the row. A parameter here would have to vary with the row. */
    private static boolean writesOneRow(TokenCursor in) {
        return (in.atEnd() || in.at("returning") || in.at("on", "conflict"))
                && in.source().tokens().stream()
                        .skip(in.index())
                        .noneMatch(token ->
                                token.kind() == Token.Kind.PARAMETER || token.is("nothing") || token.is("where"));
    }

    private static String text(Source source, int from, int to) {
        return from == to
                ? ""
                : source.text()
                        .substring(
                                source.tokens().get(from).start(),
                                source.tokens().get(to - 1).end());
    }

    /** The positions of the cells that use this parameter. Empty if one is more than the bare parameter. */
    public List<Integer> cellsThatAreOnly(int parameter) {
        List<Integer> using = IntStream.range(0, cells.size())
                .filter(i -> cells.get(i).tokens().stream()
                        .anyMatch(token ->
                                token.kind() == Token.Kind.PARAMETER && Integer.parseInt(token.value()) == parameter))
                .boxed()
                .toList();
        return using.stream().allMatch(i -> cells.get(i).tokens().size() == 2) ? using : List.of();
    }

    /**
     * The statement for a whole batch. Each of its parameters is the array of the values that the client's has.
     *
     * @param targets the column of each cell
     */
    public String overArrays(List<String> targets, int parameters) {
        List<String> names = new ArrayList<>();
        List<String> values = new ArrayList<>();
        for (int i = 0; i < cells.size(); i++) {
            if (!cells.get(i).tokens().getFirst().is("default")) {
                names.add(SqlText.identifier(targets.get(i)));
                values.add(overColumns(cells.get(i)));
            }
        }
        String arrays = IntStream.rangeClosed(1, parameters)
                .mapToObj(number -> "unnest($%1$d) AS \"%1$d\"".formatted(number))
                .collect(joining(", "));
        return "%s (%s) %s SELECT %s FROM (SELECT %s) AS _batch %s"
                .formatted(head, String.join(", ", names), overriding, String.join(", ", values), arrays, tail);
    }

    private static String overColumns(Source cell) {
        StringBuilder text = new StringBuilder();
        int copied = cell.start();
        for (Token token : cell.tokens()) {
            if (token.kind() == Token.Kind.PARAMETER) {
                text.append(cell.text(), copied, token.start())
                        .append(" _batch.\"%d\" ".formatted(Integer.parseInt(token.value())));
                copied = token.end();
            }
        }
        return text.append(cell.text(), copied, cell.end()).toString();
    }
}
