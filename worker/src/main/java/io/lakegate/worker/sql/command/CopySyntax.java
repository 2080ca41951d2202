package io.lakegate.worker.sql.command;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.copy.CopyOption;
import io.lakegate.protocol.copy.CopyOptions;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.syntax.Parser;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** COPY, with its options in parentheses or as the bare words that older clients send. */
final class CopySyntax {
    private CopySyntax() {}

    static Command parse(TokenCursor in) {
        List<CopyOption> options = new ArrayList<>();
        if (in.at("(")) {
            Command.Engine query = query(in);
            in.expect("to");
            return copyTo(query, null, in, options);
        }
        if (in.at("from", "database")) {
            throw SqlState.INSUFFICIENT_PRIVILEGE.error("permission denied for COPY FROM DATABASE");
        }
        if (in.accept("binary")) {
            options.add(new CopyOption("format", "binary", null));
        }
        List<String> table = in.qualifiedName();
        List<String> columns = in.optionalNameList();
        if (in.accept("from")) {
            Optional<String> file = fileAndOptions(in, options, true);
            CopyTable target = new CopyTable(table, columns, in.accept("where") ? condition(in) : null);
            return file.<Command>map(path -> new Command.CopyFromFile(target, path, FileFormat.of(path, options, true)))
                    .orElseGet(() -> new Command.CopyIn(target, CopyOptions.of(options, true)));
        }
        in.expect("to");
        CopyTable source = new CopyTable(table, columns, null);
        return copyTo(source.query(), source, in, options);
    }

    private static Source condition(TokenCursor in) {
        int start = in.index();
        new Parser(in).expression();
        Source condition = in.source().slice(start, in.index());
        new Placeholders(condition).requireNone();
        List<Token> tokens = condition.tokens();
        for (int i = 1; i < tokens.size(); i++) {
            Token open = tokens.get(i - 1);
            if (open.is("(")
                    && Stream.of("select", "values", "table", "with", "from").anyMatch(tokens.get(i)::is)) {
                throw condition.error(
                        SqlState.FEATURE_NOT_SUPPORTED, "cannot use subquery in COPY FROM WHERE condition", open);
            }
        }
        return condition;
    }

    private static Command copyTo(
            Command.Engine query, @Nullable CopyTable table, TokenCursor in, List<CopyOption> options) {
        return fileAndOptions(in, options, table != null)
                .<Command>map(path -> new Command.CopyToFile(query, table, path, FileFormat.of(path, options, false)))
                .orElseGet(() -> new Command.CopyOut(query, table, CopyOptions.of(options, false)));
    }

    private static Command.Engine query(TokenCursor in) {
        int open = in.index();
        if (in.peek(1).is(")") || in.peek(1).is("create") || in.peek(1).is("drop")) {
            throw in.source().syntaxError(in.peek(1));
        }
        in.skip();
        Command.Engine query = Commands.engine(in.source().slice(open + 1, in.index() - 1));
        if (!query.returnsRows()) {
            throw SqlState.FEATURE_NOT_SUPPORTED.error("COPY query must have a RETURNING clause");
        }
        return query;
    }

    /** Adds to the options, and returns the file's path unless the other end is the client. */
    private static Optional<String> fileAndOptions(TokenCursor in, List<CopyOption> options, boolean ofTable) {
        if (in.at("program")) {
            throw SqlState.INSUFFICIENT_PRIVILEGE
                    .error("COPY cannot use the server's programs")
                    .withHint("Use COPY with STDIN or STDOUT, as psql's \\copy does.");
        }
        Optional<String> path = in.peek().kind() == Token.Kind.STRING ? Optional.of(in.string()) : Optional.empty();
        // PostgreSQL takes either word in either direction.
        if (path.isEmpty() && !in.acceptWord(Set.of("stdin", "stdout"))) {
            throw in.syntaxError();
        }
        if (ofTable && (in.accept("using", "delimiters") || in.accept("delimiters"))) {
            options.add(new CopyOption("delimiter", in.string(), null));
        }
        in.accept("with");
        if (in.at("(")) {
            options.addAll(in.enclosed(() -> option(in)));
        } else {
            while (!in.atEnd() && !in.at("where")) {
                options.add(bareOption(in));
            }
        }
        return path;
    }

    private static CopyOption option(TokenCursor in) {
        String name = in.name();
        if (in.at("(")) {
            List<String> columns = in.enclosed(() -> in.peek().kind() == Token.Kind.STRING ? in.string() : in.name());
            return new CopyOption(name, null, columns);
        }
        if (in.accept("-") || in.accept("+")) {
            String sign = in.previous().is("-") ? "-" : "";
            return new CopyOption(name, sign + in.expect(Token.Kind.NUMBER).value(), null);
        }
        return new CopyOption(name, in.at(",") || in.at(")") ? null : in.next().value(), null);
    }

    private static CopyOption bareOption(TokenCursor in) {
        Token word = in.expect(Token.Kind.WORD);
        return switch (word.value()) {
            case "binary", "csv" -> new CopyOption("format", word.value(), null);
            case "header", "freeze" -> new CopyOption(word.value(), null, null);
            case "delimiter", "null", "quote", "escape", "encoding" -> {
                in.accept("as");
                yield new CopyOption(word.value(), in.string(), null);
            }
            case "force" -> forced(in);
            default -> throw in.source().syntaxError(word);
        };
    }

    private static CopyOption forced(TokenCursor in) {
        if (in.accept("quote", "*")) {
            return new CopyOption("force_quote", "*", null);
        }
        String name = in.accept("quote") ? "force_quote" : in.accept("not") ? "force_not_null" : "force_null";
        if (!name.equals("force_quote")) {
            in.expect("null");
        }
        return new CopyOption(name, null, in.separated(",", in::name));
    }
}
