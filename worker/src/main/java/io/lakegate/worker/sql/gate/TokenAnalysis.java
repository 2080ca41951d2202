package io.lakegate.worker.sql.gate;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.Analysis.Trait;
import io.lakegate.worker.sql.analysis.Findings;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.analysis.Write;
import io.lakegate.worker.sql.analysis.Write.Mode;
import io.lakegate.worker.sql.command.Argument;
import io.lakegate.worker.sql.command.LakeFunctions;
import io.lakegate.worker.sql.command.StatementHead;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.fragment.Variance;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.types.Volatility;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The one fallback for SQL whose names DuckDB resolves: its dialect, its macros and views, and the steps that a
 * definition comes to. DuckDB hands out no syntax tree for a write, so this goes by the gate's pass over the tokens. In
 * doubt it reports too much, which can only cost a cached answer or fail a transaction that might have gone on.
 *
 * @param alias DuckDB's name for the lake
 */
public record TokenAnalysis(Findings findings, String alias) {
    /** Keywords that read the clock, take a sample or list the catalog, and the schemas that no snapshot fixes. */
    private static final Set<String> OUTSIDE_SNAPSHOT =
            Lexer.words("current_time current_timestamp localtime localtimestamp sample tablesample describe show"
                    + " summarize delta lakegate");

    /** What follows {@code now} where a view has stored {@code current_date}. The result cache knows the day. */
    private static final Pattern AS_DATE =
            Pattern.compile("\\(\\) AS \"?TIMESTAMP(?:TZ| WITH TIME ZONE)\"?\\) AS TIMESTAMP\\) AS \"?DATE\"?\\)");

    public TokenAnalysis {
        findings.leaveToEngine();
    }

    public static Analysis of(Source statement, String alias) {
        Findings findings = new Findings();
        new TokenAnalysis(findings, alias).addStatement(statement);
        return findings.analysis(StatementKind.of(statement));
    }

    public static Analysis of(String statement, String alias) {
        return of(Lexer.statement(statement), alias);
    }

    /** For the stored query or expression of a view, a macro or a default. */
    public static Analysis ofBody(String sql, String alias) {
        Findings findings = new Findings();
        TokenAnalysis tokens = new TokenAnalysis(findings, alias);
        try {
            Lexer.statements(sql.replace("{DUCKLAKE_CATALOG}", Sql.name(alias).text()))
                    .forEach(source -> tokens.addReads(source, List.of()));
        } catch (SqlException unreadable) {
            findings.read(RelationName.ANY);
            findings.note(Volatility.VOLATILE);
        }
        return findings.analysis(StatementKind.SELECT);
    }

    public void addStatement(Source statement) {
        StatementHead head = StatementHead.of(statement);
        Optional<Write> write = writeOf(statement, head);
        write.ifPresent(findings::write);
        addReads(statement, write.isPresent() ? head.target() : List.of());
    }

    private Optional<Write> writeOf(Source statement, StatementHead head) {
        if (head.target().isEmpty()) {
            return Optional.empty();
        }
        TokenCursor in = new TokenCursor(statement, head.verbIndex());
        Mode mode = switch (head.verb()) {
            case "insert", "copy" -> Mode.APPEND;
            case "create" -> in.at("create", "or", "replace") ? Mode.REPLACE : Mode.CREATE;
            case "alter", "comment" -> Mode.ALTER;
            case "drop" -> Mode.DROP;
            default -> Mode.CHANGE;
        };
        RelationName target = head.temporary()
                ? RelationName.temporary(head.target().getLast())
                : RelationName.of(head.target(), alias);
        in.moveTo(head.end());
        Optional<RelationName> renamed = mode == Mode.ALTER && in.accept("rename", "to")
                ? StatementHead.name(in).stream().findFirst().map(name -> new RelationName(target.schema(), name))
                : Optional.empty();
        return Optional.of(new Write(target, mode, renamed));
    }

    /** The first mention of the target is the statement's own, and is no read. */
    private void addReads(Source source, List<String> target) {
        boolean targetPassed = target.isEmpty();
        for (Use use : Reach.of(source)) {
            if (use.kind() == Use.Kind.FUNCTION || use.kind() == Use.Kind.TABLE_FUNCTION) {
                addCall(use);
            } else if (!targetPassed && use.parts().equals(target)) {
                targetPassed = true;
            } else if (use.kind() == Use.Kind.TABLE) {
                findings.read(RelationName.of(use.parts(), alias));
                findings.note(Trait.SCANS);
            }
            // DuckDB reads "folder/a".csv as a file.
            if (use.parts().stream().anyMatch(part -> part.contains("/") || part.startsWith("delta."))) {
                findings.note(Trait.READS_OUTSIDE_SNAPSHOT);
            }
        }
        for (Token token : source.tokens()) {
            if (token.isName()
                    ? OUTSIDE_SNAPSHOT.contains(Lexer.fold(token.value()))
                    : token.value().startsWith("delta.")) {
                findings.note(Trait.READS_OUTSIDE_SNAPSHOT);
            }
        }
    }

    private void addCall(Use use) {
        String name = use.name();
        Token first = use.source().tokens().get(use.open() + 1);
        String text = use.source().text();
        if (name.equals("now")
                && AS_DATE.matcher(text)
                        .region(first.start() - 1, text.length())
                        .lookingAt()) {
            return;
        }
        if (use.kind() == Use.Kind.TABLE_FUNCTION) {
            findings.note(Trait.SCANS);
            if (LakeFunctions.ADDING_FILES.contains(name)) {
                findings.write(new Write(tableOfFiles(use), Mode.ADD_FILES));
            }
        } else if (name.startsWith("lakegate_") && first.kind() == Token.Kind.STRING) {
            // The first argument names a function in Java, as in lakegate_varchar('upper(text)', x).
            String function = first.value().split("\\(", -1)[0];
            findings.call(function, Volatility.ofFunction(function));
            findings.note(name.equals("lakegate_volatile") ? Variance.READS_STATE : Variance.NONE);
        } else if (name.equals("at") && (first.is("version") || first.is("timestamp"))) {
            findings.note(Trait.TIME_TRAVEL);
            findings.note(Trait.READS_OUTSIDE_SNAPSHOT);
        }
        findings.call(name, Volatility.ofFunction(name));
        findings.engineCall(name);
    }

    private static RelationName tableOfFiles(Use call) {
        List<Argument> arguments = Argument.list(new TokenCursor(call.source(), call.open()));
        String schema = arguments.stream()
                .filter(argument -> argument.name().equals("schema"))
                .findFirst()
                .flatMap(TokenAnalysis::constant)
                .orElse("");
        Optional<String> named = arguments.size() < 2 ? Optional.empty() : constant(arguments.get(1));
        return named.map(table -> new RelationName(schema, table)).orElse(RelationName.ANY);
    }

    private static Optional<String> constant(Argument argument) {
        TokenCursor in = new TokenCursor(argument.value());
        Token first = in.next();
        return first.kind() == Token.Kind.STRING && in.atEnd() ? Optional.of(first.value()) : Optional.empty();
    }
}
