package io.lakegate.worker.sql.gate;

import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * The argument of a table function that names files or tables, or holds a query.
 *
 * <p>A constant is checked with its statement. Anything else is put inside a call of Lakegate's, which checks the value
 * when DuckDB has computed it.
 *
 * @param isList whether the function takes a list there
 * @param start the index of its first token
 * @param end the index after its last token
 */
public record GuardedArgument(Meaning meaning, boolean isList, Source source, int start, int end) {
    /** Views and macros in lakes hold these two names, and the meanings in lower case. */
    public static final String CHECK = "lakegate_permitted";

    public static final String CHECK_LIST = "lakegate_permitted_list";

    /** DuckDB calls whatever has this name for a list in brackets, so no macro may have it. */
    static final String LIST_CONSTRUCTOR = "list_value";

    private static final Map<String, Parameter> PARAMETERS = new HashMap<>();

    public enum Meaning {
        FILE,
        /** A file that the lake takes over. */
        ADDED_FILE,
        TABLE,
        QUERY,
        /** Of a commit. */
        MESSAGE;

        String key() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private record Parameter(Meaning meaning, int position, boolean isList) {}

    private record Insertion(int offset, String text) {}

    static {
        declare(new Parameter(Meaning.FILE, 0, true), """
                glob read_blob read_text read_csv read_csv_auto read_json read_json_auto read_json_objects
                read_json_objects_auto read_ndjson read_ndjson_auto read_ndjson_objects read_parquet parquet_scan
                parquet_bloom_probe parquet_file_metadata parquet_full_metadata parquet_kv_metadata parquet_metadata
                parquet_schema""");
        declare(new Parameter(Meaning.FILE, 0, false), "sniff_csv");
        declare(new Parameter(Meaning.ADDED_FILE, 2, true), "ducklake_add_data_files");
        declare(new Parameter(Meaning.QUERY, 0, false), "query");
        declare(new Parameter(Meaning.TABLE, 0, true), "query_table");
        declare(
                new Parameter(Meaning.TABLE, 0, false),
                "histogram histogram_values pragma_show pragma_storage_info pragma_table_info duckdb_table_sample");
    }

    private static void declare(Parameter parameter, String functions) {
        Lexer.words(functions).forEach(name -> PARAMETERS.put(name, parameter));
    }

    /** Empty for a function that has none. If the call leaves it out, it has no tokens. */
    static Optional<GuardedArgument> of(Use use) {
        Parameter parameter = use.kind() == Use.Kind.TABLE_FUNCTION ? PARAMETERS.get(use.name()) : null;
        if (parameter == null) {
            return Optional.empty();
        }
        TokenCursor in = new TokenCursor(use.source(), use.open());
        int start = in.index();
        for (int i = 0; i <= parameter.position(); i++) {
            if (!in.at(")")) {
                in.next();
            }
            start = in.index();
            while (!in.at(",") && !in.at(")")) {
                in.skip();
            }
        }
        return Optional.of(
                new GuardedArgument(parameter.meaning(), parameter.isList(), use.source(), start, in.index()));
    }

    /** Empty unless it is a string or a list of strings, as a client writes it or as DuckDB stores it. */
    Optional<List<String>> constants() {
        TokenCursor in = new TokenCursor(source, start);
        boolean inList = in.accept("[") || in.accept("main", ".", LIST_CONSTRUCTOR, "(");
        List<String> values = new ArrayList<>();
        while (in.index() < end && isPlainString(in.peek())) {
            values.add(in.next().value());
            if (!inList || !in.accept(",")) {
                break;
            }
        }
        boolean closed = !inList || in.accept("]") || in.accept(")");
        return closed && in.index() == end ? Optional.of(values) : Optional.empty();
    }

    /** DuckDB reads escapes in its own way. */
    private boolean isPlainString(Token token) {
        char first = source.text().charAt(token.start());
        return token.kind() == Token.Kind.STRING && (first == '\'' || first == '$');
    }

    boolean isCheckedLater() {
        TokenCursor in = new TokenCursor(source, start);
        for (String part : List.of("system", "main", check())) {
            if (!in.peek().isName() || !in.next().value().equals(part) || (!part.equals(check()) && !in.accept("."))) {
                return false;
            }
        }
        Token said = in.peek(1);
        boolean saysMeaning = isPlainString(said) && said.value().equals(meaning.key());
        if (!in.at("(") || !saysMeaning || !in.peek(2).is(",")) {
            return false;
        }
        in.skip();
        return in.index() == end;
    }

    private String check() {
        return isList ? CHECK_LIST : CHECK;
    }

    /** The statement with a check round each argument that needs one, or the same object if none does. */
    static Source withChecks(Source source, List<Use> uses) {
        List<Insertion> insertions = new ArrayList<>();
        List<Token> tokens = source.tokens();
        for (Use use : uses) {
            GuardedArgument found = of(use).orElse(null);
            if (found != null && found.constants().isEmpty() && !found.isCheckedLater()) {
                insertions.add(new Insertion(tokens.get(found.start).start(), opening(found.check(), found.meaning)));
                insertions.add(new Insertion(tokens.get(found.end - 1).end(), ")"));
            }
        }
        if (insertions.isEmpty()) {
            return source;
        }
        StringBuilder text = new StringBuilder(" ".repeat(source.start()));
        text.append(source.text(), source.start(), source.end());
        insertions.sort(Comparator.comparingInt(Insertion::offset));
        insertions.reversed().forEach(insertion -> text.insert(insertion.offset(), insertion.text()));
        return Lexer.statement(text.toString());
    }

    /** The start of a check, up to its argument. */
    public static String opening(String check, Meaning meaning) {
        return Sql.of("system.main.$1($2, ", Sql.word(check), Sql.literal(meaning.key()))
                .text();
    }
}
