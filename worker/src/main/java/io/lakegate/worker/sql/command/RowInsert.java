package io.lakegate.worker.sql.command;

import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.fragment.Variance;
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
        Sql head, List<String> table, List<String> columns, Sql overriding, List<Source> cells, Sql tail) {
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
        Sql head = text(source, 0, in.index());
        boolean hasList = in.at("(") && (in.peek(2).is(",") || in.peek(2).is(")"));
        List<String> columns = hasList ? in.nameList() : List.of();
        int start = in.index();
        if (in.accept("overriding")) {
            in.moveTo(in.index() + 2);
        }
        Sql overriding = text(source, start, in.index());
        List<Token> tokens = source.tokens();
        if (!in.accept("values", "(") || !isIndependent(tokens.subList(in.index() - 1, tokens.size()))) {
            return Optional.empty();
        }
        List<Source> cells = in.separated(",", () -> cell(in));
        in.expect(")");
        Sql tail = text(source, in.index(), tokens.size() - 1);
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
                || Variance.isAdvisoryLock(function)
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

    private static Sql text(Source source, int from, int to) {
        return from == to ? Sql.empty() : Sql.verbatim(source.slice(from, to).written());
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
        List<Integer> given = IntStream.range(0, cells.size())
                .filter(i -> !cells.get(i).tokens().getFirst().is("default"))
                .boxed()
                .toList();
        List<Sql> arrays = IntStream.rangeClosed(1, parameters)
                .mapToObj(number -> Sql.of("unnest($1) AS \"$2\"", new Sql.Parameter(number), Sql.number(number)))
                .toList();
        Sql names = Sql.list(given, i -> Sql.name(targets.get(i)));
        Sql values = Sql.list(given, i -> overColumns(cells.get(i)));
        Sql rows = Sql.of("SELECT $1 FROM (SELECT $2) AS _batch", values, Sql.list(arrays));
        return Sql.of("$1 ($2) $3 $4 $5", head, names, overriding, rows, tail).text();
    }

    private static Sql overColumns(Source cell) {
        List<Sql> parts = new ArrayList<>();
        int copied = cell.start();
        for (Token token : cell.tokens()) {
            if (token.kind() == Token.Kind.PARAMETER) {
                parts.add(Sql.verbatim(cell.text().substring(copied, token.start())));
                parts.add(Sql.of(" _batch.\"$1\" ", Sql.number(Integer.parseInt(token.value()))));
                copied = token.end();
            }
        }
        parts.add(Sql.verbatim(cell.text().substring(copied, cell.end())));
        return Sql.join("", parts);
    }
}
