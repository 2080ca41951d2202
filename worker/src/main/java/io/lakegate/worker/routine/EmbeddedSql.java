package io.lakegate.worker.routine;

import static java.util.Objects.requireNonNull;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.message.Column;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.Notices;
import io.lakegate.worker.result.RowSource;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.Commands;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.gate.StatementGate;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.plpgsql.Step;
import io.lakegate.worker.sql.query.Variables.Binding;
import io.lakegate.worker.statement.EnginePlanner;
import io.lakegate.worker.statement.Outcome;
import io.lakegate.worker.statement.Plan;
import io.lakegate.worker.transaction.Transaction;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Runs the SQL of a routine. Each statement takes the way of a client's own, through the gate. */
public record EmbeddedSql(
        Function<Command, Plan> planner,
        EnginePlanner engine,
        StatementGate gate,
        Transaction transaction,
        Notices notices) {
    static final PgType BOOL = PgType.of(BaseType.BOOL);

    /** @param count of the rows that were changed or read */
    record Result(List<Column> columns, long count) {}

    record Row(List<Column> columns, List<@Nullable String> texts) {
        /** The first of these rows, or else a row of NULLs. */
        static Row firstOf(List<Row> rows, List<Column> columns) {
            return rows.isEmpty()
                    ? new Row(columns, Collections.<@Nullable String>nCopies(columns.size(), null))
                    : rows.getFirst();
        }

        Binding value(int column) {
            return new Binding(columns.get(column).type(), texts.get(column));
        }
    }

    /** @param reader is given each row, until it returns false */
    Result run(Step.Sql sql, VariableScope scope, Predicate<Row> reader) {
        if (!sql.computed()) {
            return run(withVariables(sql.text(), scope), reader);
        }
        String text = evaluate(sql.text(), scope).text();
        if (text == null) {
            throw SqlState.NULL_VALUE_NOT_ALLOWED.error("query string argument of EXECUTE is null");
        }
        List<Binding> values =
                sql.using().stream().map(value -> evaluate(value, scope)).toList();
        Result result = new Result(List.of(), 0);
        for (Source source : Lexer.statements(text)) {
            result = run(withParameters(source, values), reader);
        }
        return result;
    }

    Binding evaluate(String expression, VariableScope scope) {
        return only(withVariables(Sql.of("SELECT $1", Sql.verbatim(expression)).text(), scope));
    }

    boolean isTrue(String condition, VariableScope scope) {
        return condition.equals("true") || "t".equals(evaluateAs(BOOL, condition, scope));
    }

    @Nullable
    String evaluateAs(PgType type, String expression, VariableScope scope) {
        return convert(evaluate(expression, scope), type).text();
    }

    Binding convert(Binding value, PgType type) {
        String text = value.text();
        if (text == null || value.type().equals(type)) {
            return new Binding(type, text);
        }
        Binding plain =
                value.type().oid() == type.oid() ? value : select(Sql.verbatim(Binding.cast(value.literal(), type)));
        if (type.modifier() == PgType.NO_MODIFIER) {
            return new Binding(type, plain.text());
        }
        Binding formatted = select(Sql.of("format_type($1, $2)", Sql.number(type.oid()), Sql.number(type.modifier())));
        String name = requireNonNull(formatted.text());
        Binding fitted = select(Sql.of("CAST($1 AS $2)", Sql.verbatim(plain.literal()), Sql.verbatim(name)));
        // A cast cuts a string short, where an assignment must fail.
        boolean isString = (type.base() == BaseType.VARCHAR || type.base() == BaseType.BPCHAR) && !type.array();
        String kept = String.valueOf(fitted.text()).stripTrailing();
        if (isString && !kept.equals(String.valueOf(plain.text()).stripTrailing())) {
            throw SqlState.STRING_DATA_RIGHT_TRUNCATION.error("value too long for type " + name);
        }
        return new Binding(type, fitted.text());
    }

    boolean isWrite(Step.Sql sql) {
        return !sql.computed()
                && parse(sql.text()) instanceof Command.Engine own
                && (own.kind() == StatementKind.INSERT || own.kind().changesExistingRows());
    }

    /** The query does not run. */
    PgType typeOf(String query) {
        try (Plan plan = planner.apply(parse(query))) {
            return plan.columnTypes().getFirst();
        }
    }

    private Binding select(Sql value) {
        return only(parse(Sql.of("SELECT $1", value).text()));
    }

    private Binding only(Command query) {
        List<Row> rows = new ArrayList<>();
        List<Column> columns =
                run(query, row -> rows.add(row) && rows.size() < 2).columns();
        if (columns.size() != 1) {
            throw SqlState.SYNTAX_ERROR.error("query returned %d columns", columns.size());
        }
        if (rows.size() > 1) {
            throw SqlState.CARDINALITY_VIOLATION.error("query returned more than one row");
        }
        return Row.firstOf(rows, columns).value(0);
    }

    private static Command parse(String sql) {
        return Commands.parse(Lexer.statement(sql));
    }

    private Command withVariables(String sql, VariableScope scope) {
        Command command = parse(sql);
        Predicate<Token> isVariable =
                token -> token.isName() && scope.find(token.value()).isPresent();
        boolean mayUseAny = command instanceof Command.Engine own
                && own.source().tokens().stream().anyMatch(isVariable);
        // Finding the variables binds parts of the statement, so the gate comes first.
        return mayUseAny && gate.admit(command) instanceof Command.Engine admitted
                ? parse(engine.withVariables(admitted, scope::value))
                : command;
    }

    private static Command withParameters(Source source, List<Binding> values) {
        StringBuilder text = new StringBuilder();
        int copied = source.start();
        for (Token token : source.tokens()) {
            if (token.kind() == Token.Kind.PARAMETER) {
                int number = token.value().length() > 9 ? 0 : Integer.parseInt(token.value());
                if (number < 1 || number > values.size()) {
                    throw SqlState.UNDEFINED_PARAMETER.error("there is no parameter $" + token.value());
                }
                text.append(source.text(), copied, token.start())
                        .append(values.get(number - 1).literal());
                copied = token.end();
            }
        }
        return parse(text.append(source.text(), copied, source.end()).toString());
    }

    private Result run(Command command, Predicate<Row> reader) {
        if (!isAllowed(command)) {
            throw SqlState.FEATURE_NOT_SUPPORTED.error(
                    "transaction control, cursors, CALL, PREPARE and COPY with the client are not supported in a DO block");
        }
        transaction.statementBegins();
        try (Plan plan = planner.apply(command)) {
            boolean commitsByItself =
                    command instanceof Command.Engine sql && sql.kind().effect() == StatementKind.Effect.MAINTAINS;
            if (commitsByItself || !plan.parameterTypes().isEmpty()) {
                throw SqlState.FEATURE_NOT_SUPPORTED.error(
                        "a statement that commits by itself, or has parameters, is not supported in a DO block");
            }
            List<Column> columns = plan.columns().orElse(List.of());
            Outcome outcome = plan.run(Parameters.NONE, Collections.nCopies(columns.size(), Format.TEXT));
            return new Result(columns, finish(outcome, columns, reader));
        }
    }

    private static boolean isAllowed(Command command) {
        return switch (command) {
            case Command.Engine _, Command.Set _, Command.ResetAll _, Command.Show _, Command.Lock _ -> true;
            case Command.SetConstraints _, Command.Do _, Command.CopyFromFile _, Command.CopyToFile _ -> true;
            default -> false;
        };
    }

    /** Returns the number of rows that were changed or read. */
    private long finish(Outcome outcome, List<Column> columns, Predicate<Row> reader) {
        if (outcome instanceof Outcome.Done done) {
            transaction.statementRan();
            done.notices().forEach(notices::send);
            return done.rows();
        }
        // An empty query is not allowed here.
        try (RowSource rows = ((Outcome.Rows) outcome).source()) {
            transaction.statementRan();
            long count = 0;
            for (var texts = rows.nextTexts(); texts != null; texts = rows.nextTexts()) {
                count++;
                if (!reader.test(new Row(columns, texts))) {
                    break;
                }
            }
            return count;
        }
    }
}
