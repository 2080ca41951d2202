package io.lakegate.worker.sql.fragment;

import com.google.errorprone.annotations.CompileTimeConstant;
import io.lakegate.config.SqlText;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.MappedSql;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A piece of DuckDB's SQL. Pieces share their parts, so building a statement takes time in step with its size. */
public sealed interface Sql extends Fragment permits Text, Sql.Sequence, Sql.Located, Sql.Copied, Sql.Parameter {
    /** DuckDB copies what follows one of these in a template: the arguments of a macro, or the body of a lambda. */
    List<String> COPYING = List.of("lambda ", "nullif(", "split_part(", "array_to_string(");

    /** About how many characters DuckDB has to bind, with the copies that it makes. */
    long size();

    /** It is set where a call is resolved, and is never read from the text. */
    Variance variance();

    record Sequence(List<Sql> parts, long size, Variance variance) implements Sql {
        public Sequence(List<Sql> parts) {
            long size = 0;
            Variance variance = Variance.NONE;
            for (Sql part : parts) {
                size += part.size();
                variance = variance.and(part.variance());
            }
            this(parts, Math.min(size, Integer.MAX_VALUE), variance);
        }
    }

    /** Stands for what the client wrote at this index. */
    record Located(int at, Sql inner) implements Sql {
        @Override
        public long size() {
            return inner.size();
        }

        @Override
        public Variance variance() {
            return inner.variance();
        }
    }

    /** Is written once, and DuckDB then has it this many times. */
    record Copied(Sql inner, int times) implements Sql {
        @Override
        public long size() {
            return inner.size() * times;
        }

        @Override
        public Variance variance() {
            return inner.variance();
        }
    }

    /** The client's $n, whose type may not be known until the whole statement has been read. */
    record Parameter(int number) implements Sql {
        @Override
        public long size() {
            return 2;
        }

        @Override
        public Variance variance() {
            return Variance.NONE;
        }
    }

    @Override
    default Sql sql() {
        return this;
    }

    static Sql empty() {
        return new Text("");
    }

    /** Text that is DuckDB's SQL already, such as a view's definition in the catalog. Never a value or a name. */
    static Sql verbatim(String text) {
        return new Text(text);
    }

    /** Keywords, an operator, or a name that needs no quotes. Anything that could end or quote something is refused. */
    static Sql word(String text) {
        if (!Text.WORDS.matcher(text).matches()) {
            throw new IllegalArgumentException("not a keyword or an operator: " + text);
        }
        return new Text(text);
    }

    /** A function's name, whose parts have quotes already where they need them. Anything else is refused. */
    static Sql function(String spelled) {
        if (!Text.FUNCTION.matcher(spelled).matches()) {
            throw new IllegalArgumentException("not the name of a function: " + spelled);
        }
        return new Text(
                spelled,
                Variance.ofFunction(Lexer.fold(
                        spelled.substring(spelled.lastIndexOf('.') + 1).replace("\"", ""))));
    }

    static Sql name(String identifier) {
        return new Text(SqlText.identifier(identifier));
    }

    static Sql name(List<String> parts) {
        return join(".", parts, Sql::name);
    }

    static Sql literal(String text) {
        return new Text(SqlText.literal(text));
    }

    static Sql literalOrNull(@Nullable String text) {
        return text == null ? of("NULL") : literal(text);
    }

    static Sql number(long number) {
        return new Text(Long.toString(number));
    }

    static Sql number(BigDecimal number) {
        return new Text(number.toPlainString());
    }

    static Sql bool(boolean value) {
        return new Text(Boolean.toString(value));
    }

    static Sql list(List<? extends Fragment> items) {
        return join(", ", items);
    }

    static <T> Sql list(Collection<T> items, Function<? super T, ? extends Fragment> form) {
        return join(", ", items, form);
    }

    /** Names with commas between them. */
    static Sql names(Collection<String> identifiers) {
        return list(identifiers, Sql::name);
    }

    /** The pieces with nothing between them. */
    static Sql concat(Fragment... pieces) {
        return new Sequence(Stream.of(pieces).map(Fragment::sql).toList());
    }

    /** Fills $1 to $9 of a template. Error Prone refuses a template that is not a constant. */
    static Sql of(@CompileTimeConstant String template, Fragment... fillings) {
        if (fillings.length == 0) {
            return new Text(template);
        }
        List<Sql> parts = new ArrayList<>();
        int copied = 0;
        int copying = copyingFrom(template);
        for (int at = template.indexOf('$'); at >= 0; at = template.indexOf('$', at + 1)) {
            int number = at + 1 < template.length() ? template.charAt(at + 1) - '0' : 0;
            if (number >= 1 && number <= 9) {
                parts.add(new Text(template.substring(copied, at)));
                Sql filling = fillings[number - 1].sql();
                parts.add(at > copying ? new Copied(filling, 2) : filling);
                copied = at + 2;
            }
        }
        parts.add(new Text(template.substring(copied)));
        return new Sequence(parts);
    }

    private static int copyingFrom(String template) {
        int first = template.length();
        for (String word : COPYING) {
            int at = template.indexOf(word);
            first = at < 0 ? first : Math.min(first, at);
        }
        return first;
    }

    static Sql join(@CompileTimeConstant String separator, List<? extends Fragment> items) {
        return join(separator, items, Fragment::sql);
    }

    static <T> Sql join(
            @CompileTimeConstant String separator, Collection<T> items, Function<? super T, ? extends Fragment> form) {
        List<Sql> parts = new ArrayList<>(2 * items.size());
        Sql between = new Text(separator);
        for (T item : items) {
            if (!parts.isEmpty()) {
                parts.add(between);
            }
            parts.add(form.apply(item).sql());
        }
        return new Sequence(parts);
    }

    /** The keywords and then the items with commas, or nothing if there are no items. */
    static Sql clause(@CompileTimeConstant String keywords, List<? extends Fragment> items) {
        return items.isEmpty() ? empty() : of(" $1 $2", of(keywords), list(items));
    }

    /** What it is directly made of. */
    default List<Sql> parts() {
        return switch (this) {
            case Located located -> List.of(located.inner());
            case Copied copied -> List.of(copied.inner());
            default -> List.of();
        };
    }

    /** Whether it may give another value each time that it is evaluated. */
    default boolean isVolatile() {
        return variance() != Variance.NONE;
    }

    /** The same SQL, known to vary at least this much. */
    default Sql varying(Variance least) {
        return variance().isAtLeast(least) ? this : concat(new Text("", least), this);
    }

    default boolean isShorterThan(int limit) {
        return size() < limit;
    }

    /** The same text as one piece, which points nowhere in the client's statement. */
    default Sql detached() {
        return new Text(text(), variance());
    }

    /** The same as one piece, with these in the places of the client's parameters. */
    default Sql withParameters(IntFunction<Sql> replacement) {
        return new Text(render("", number -> replacement.apply(number).text()).text(), variance());
    }

    /** Only a piece that comes from a client's statement is limited in size. */
    default String text() {
        if (this instanceof Text(String whole, Variance _)) {
            return whole;
        }
        StringBuilder out = new StringBuilder();
        append(this, out);
        return out.toString();
    }

    private void append(Sql part, StringBuilder out) {
        switch (part) {
            case Text text -> out.append(text.text());
            case Parameter parameter -> out.append('$').append(parameter.number());
            case Located located -> {
                requireBindable(0);
                append(located.inner(), out);
            }
            case Copied copied -> append(copied.inner(), out);
            case Sequence sequence -> sequence.parts().forEach(each -> append(each, out));
        }
    }

    default MappedSql render(String clientText, IntFunction<String> parameters) {
        requireBindable(clientText.length());
        MappedSql.Builder out = new MappedSql.Builder(clientText);
        write(this, -1, out, parameters);
        return out.build();
    }

    /** What is not evaluated once may still multiply, such as a grouping key that is a subquery with a grouping key. */
    private void requireBindable(int clientLength) {
        if (size() > (16 << 20) + 16L * clientLength) {
            throw SqlState.STATEMENT_TOO_COMPLEX
                    .error("statement is too large once rewritten for DuckDB")
                    .withHint("Move deeply nested expressions into a subquery or WITH clause.");
        }
    }

    private static void write(Sql sql, int at, MappedSql.Builder out, IntFunction<String> parameters) {
        switch (sql) {
            case Text text -> out.add(text.text(), at);
            case Parameter parameter -> out.add(parameters.apply(parameter.number()), at);
            case Located located -> write(located.inner(), located.at(), out, parameters);
            case Copied copied -> write(copied.inner(), at, out, parameters);
            case Sequence sequence -> sequence.parts().forEach(part -> write(part, at, out, parameters));
        }
    }
}
