package io.lakegate.worker.sql.plpgsql;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.Token.Kind;
import io.lakegate.worker.sql.lex.TokenCursor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Reads a DO statement. */
public final class PlpgsqlParser {
    private static final Set<String> AFTER_STEPS = Set.of("end", "else", "elsif", "elseif", "exception", "when");
    private static final Set<String> LEVELS = Set.of("debug", "log", "info", "notice", "warning", "exception");
    private static final Set<String> OPTIONS = Set.of("message", "detail", "hint", "errcode");
    private static final Set<String> ITEMS = Set.of("row_count", "returned_sqlstate", "message_text");

    private final TokenCursor in;

    private PlpgsqlParser(String body) {
        List<Token> tokens = new ArrayList<>();
        for (Source statement : Lexer.statements(body)) {
            tokens.addAll(statement.tokens());
            Token end = tokens.removeLast();
            tokens.add(new Token(Kind.PUNCTUATION, end.start(), end.end(), ";"));
        }
        tokens.add(new Token(Kind.END, body.length(), body.length(), ""));
        in = new TokenCursor(new Source(body, tokens));
    }

    /** From after the word DO. */
    public static Step.Scope parse(TokenCursor statement) {
        language(statement);
        String body = statement.string();
        language(statement);
        try {
            PlpgsqlParser parser = new PlpgsqlParser(body);
            Step.Scope scope = parser.scope(parser.label());
            parser.in.expect(";");
            parser.in.expectEnd();
            return scope;
        } catch (SqlException e) {
            // It counts from the start of the body, which is not the text that the client sent.
            throw e.without(SqlException.Field.POSITION);
        }
    }

    private static void language(TokenCursor statement) {
        if (statement.accept("language") && !statement.next().value().equals("plpgsql")) {
            throw unsupported("a language other than plpgsql");
        }
    }

    private static SqlException unsupported(String what) {
        return SqlState.FEATURE_NOT_SUPPORTED.error(what + " is not supported in a DO block");
    }

    private String label() {
        return in.accept("<<") ? in.followedBy(in.name(), ">>") : "";
    }

    private Step.Scope scope(String label) {
        List<Step.Declaration> declarations = new ArrayList<>();
        while (in.accept("declare")) {
            while (!in.at("begin") && !in.at("declare")) {
                declarations.add(declaration());
            }
        }
        in.expect("begin");
        List<Step> body = steps();
        List<Step.Handler> handlers = new ArrayList<>();
        if (in.accept("exception")) {
            do {
                in.expect("when");
                List<String> conditions = in.followedBy(in.separated("or", this::condition), "then");
                handlers.add(new Step.Handler(conditions, steps()));
            } while (in.at("when"));
        }
        in.expect("end");
        in.accept(label);
        return new Step.Scope(label, declarations, body, handlers);
    }

    private String condition() {
        return in.accept("sqlstate") ? in.string() : in.name();
    }

    private Step.Declaration declaration() {
        String name = in.name();
        boolean constant = in.accept("constant");
        if (in.atWord(Set.of("cursor", "alias", "scroll", "no", "refcursor"))) {
            throw unsupported("a cursor or alias");
        }
        String probe = null;
        if (!in.accept("record")) {
            String type = until("%", "not", ":=", "=", "default");
            if (!in.accept("%")) {
                probe = "SELECT CAST(NULL AS %s)".formatted(type);
            } else if (in.at("type") && type.contains(".")) {
                in.next();
                probe = "SELECT %s FROM %s".formatted(type, type.substring(0, type.lastIndexOf('.')));
            } else {
                in.expect("rowtype");
            }
        }
        boolean notNull = in.accept("not", "null");
        String value = in.accept(":=") || in.accept("=") || in.accept("default") ? until() : null;
        in.expect(";");
        return new Step.Declaration(name, probe, constant, notNull, value);
    }

    private List<Step> steps() {
        List<Step> steps = new ArrayList<>();
        while (!in.atWord(AFTER_STEPS)) {
            if (!in.accept("null")) {
                steps.add(step(label()));
            }
            in.expect(";");
        }
        return steps;
    }

    private Step step(String label) {
        if (in.peek().isName() && (in.peek(1).is(":=") || in.peek(1).is("="))) {
            String variable = in.name();
            in.next();
            return new Step.Assign(variable, until());
        }
        if (in.peek(1).is(".") || in.peek(1).is("[")) {
            throw unsupported("assigning to a field or element");
        }
        if (in.at("declare") || in.at("begin")) {
            return scope(label);
        }
        int start = in.index();
        String verb = in.next().value();
        return switch (verb) {
            case "if" -> conditional();
            case "loop" -> {
                in.moveTo(start);
                yield new Step.While(label, "true", loop(label));
            }
            case "while" -> new Step.While(label, until("loop"), loop(label));
            case "for", "foreach" -> forLoop(label);
            case "exit", "continue" ->
                new Step.Leave(
                        in.at(";") || in.at("when") ? "" : in.name(),
                        verb.equals("continue"),
                        in.accept("when") ? until() : "true");
            case "return" -> new Step.Return();
            case "perform" -> new Step.Run(Step.Sql.of("SELECT " + until()), List.of(), false, true);
            case "execute" -> execute();
            case "raise" -> raise();
            case "assert" -> assertion();
            case "get" -> diagnose();
            case "case", "open", "fetch", "move", "close", "commit", "rollback" ->
                throw unsupported(verb.toUpperCase(Locale.ROOT));
            default -> {
                in.moveTo(start);
                yield sql();
            }
        };
    }

    private Step conditional() {
        String condition = in.followedBy(until("then"), "then");
        List<Step> then = steps();
        if (in.accept("elsif") || in.accept("elseif")) {
            return new Step.If(condition, then, List.of(conditional()));
        }
        List<Step> otherwise = in.accept("else") ? steps() : List.of();
        in.expect("end", "if");
        return new Step.If(condition, then, otherwise);
    }

    private List<Step> loop(String label) {
        in.expect("loop");
        List<Step> body = steps();
        in.expect("end", "loop");
        in.accept(label);
        return body;
    }

    private Step forLoop(String label) {
        boolean ofArray = in.previous().is("foreach");
        List<String> targets = in.followedBy(in.separated(",", in::name), "in");
        if (ofArray) {
            in.expect("array");
            return new Step.ForRows(label, targets, Step.Sql.of("SELECT unnest(" + until("loop") + ")"), loop(label));
        }
        if (in.accept("execute")) {
            return new Step.ForRows(label, targets, new Step.Sql(until("using", "loop"), true, using()), loop(label));
        }
        boolean reverse = in.accept("reverse");
        int start = in.index();
        String text = in.source().text();
        while (!in.at("loop") && !text.startsWith("..", in.peek().start())) {
            in.skip();
        }
        String first = since(start);
        if (in.at("loop")) {
            return new Step.ForRows(label, targets, Step.Sql.of(first), loop(label));
        }
        // The lexer takes the second dot for the start of a number, so the bound is cut from the text.
        String last = until("by", "loop").substring(2);
        String by = in.accept("by") ? until("loop") : "1";
        return new Step.Count(label, targets.getFirst(), reverse, first, last, by, loop(label));
    }

    private List<String> using() {
        return in.accept("using") ? in.separated(",", () -> until(",", "into", "loop")) : List.of();
    }

    private Step execute() {
        String text = until("into", "using");
        List<String> using = new ArrayList<>(using());
        boolean strict = in.at("into", "strict");
        List<String> targets = into();
        using.addAll(using());
        return new Step.Run(new Step.Sql(text, true, using), targets, strict, true);
    }

    private List<String> into() {
        return in.accept("into", "strict") || in.accept("into") ? in.separated(",", in::name) : List.of();
    }

    private Step sql() {
        int start = in.index();
        do {
            in.skip();
        } while (!in.at(";") && (!in.at("into") || in.previous().isWord(Set.of("insert", "merge"))));
        String before = since(start);
        boolean strict = in.at("into", "strict");
        List<String> targets = into();
        return new Step.Run(Step.Sql.of(in.at(";") ? before : before + " " + until()), targets, strict, false);
    }

    private Step raise() {
        if (in.at(";")) {
            return new Step.Reraise();
        }
        String level = in.atWord(LEVELS) ? in.next().value() : "exception";
        Map<String, String> options = new LinkedHashMap<>();
        List<String> arguments = new ArrayList<>();
        String format = null;
        if (in.peek().kind() == Kind.STRING) {
            format = in.next().value();
            while (in.accept(",")) {
                arguments.add(until(",", "using"));
            }
            long places = format.replace("%%", "").chars().filter(c -> c == '%').count();
            if (places != arguments.size()) {
                throw SqlState.SYNTAX_ERROR.error(
                        "too %s parameters specified for RAISE", places > arguments.size() ? "few" : "many");
            }
        } else if (!in.at("using")) {
            options.put("errcode", Sql.literal(condition()).text());
        }
        for (boolean more = in.accept("using"); more; more = in.accept(",")) {
            String option = among(OPTIONS, in.name());
            in.expectEither(":=", "=");
            options.put(option, until(","));
        }
        return new Step.Raise(level, format, arguments, options);
    }

    private Step assertion() {
        String condition = until(",");
        String message = in.accept(",") ? until() : "'assertion failed'";
        Step fail = new Step.Raise("exception", null, List.of(), Map.of("errcode", "'P0004'", "message", message));
        return new Step.If(condition, List.of(), List.of(fail));
    }

    private Step diagnose() {
        in.acceptWord(Set.of("current", "stacked"));
        in.expect("diagnostics");
        Map<String, String> items = new LinkedHashMap<>();
        do {
            String variable = in.name();
            in.expectEither(":=", "=");
            items.put(variable, among(ITEMS, in.name()));
        } while (in.accept(","));
        return new Step.Diagnose(items);
    }

    private static String among(Set<String> known, String word) {
        if (!known.contains(word)) {
            throw unsupported(word.toUpperCase(Locale.ROOT));
        }
        return word;
    }

    /** The text up to a semicolon, or to the first of these outside brackets. */
    private String until(String... ends) {
        int start = in.index();
        while (!in.at(";") && Arrays.stream(ends).noneMatch(in::at)) {
            in.skip();
        }
        return since(start);
    }

    private String since(int start) {
        if (start == in.index()) {
            throw in.syntaxError();
        }
        Source source = in.source();
        return source.text()
                .substring(source.tokens().get(start).start(), in.previous().end());
    }
}
