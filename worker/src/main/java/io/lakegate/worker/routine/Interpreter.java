package io.lakegate.worker.routine;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.message.TransactionStatus;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.errors.EngineErrors;
import io.lakegate.worker.sql.plpgsql.Step;
import io.lakegate.worker.sql.query.Variables.Binding;
import io.lakegate.worker.transaction.SavepointReplay;
import io.lakegate.worker.transaction.Transaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One run of a routine, such as the body of a DO. */
public final class Interpreter {
    private static final PgType INT = PgType.of(BaseType.INT4);
    private static final PgType TEXT = PgType.of(BaseType.TEXT);

    /** No loop or scope has this label, so it leaves them all. */
    private static final Step.Leave RETURN = new Step.Leave("\0", false, "true");

    private final EmbeddedSql sql;
    private final UnaryOperator<SqlException> redaction;
    private final Transaction transaction;
    private final Connection connection;
    private final VariableScope outermost = new VariableScope(null);
    private long rowCount;
    private @Nullable SqlException handled;

    /** The EXIT, CONTINUE or RETURN that is on its way out to its loop or scope. */
    private Step.@Nullable Leave leaving;

    /** @param redaction takes out of an error what the user may not see */
    public Interpreter(EmbeddedSql sql, Connection connection, UnaryOperator<SqlException> redaction) {
        this.redaction = redaction;
        this.connection = connection;
        this.sql = sql;
        transaction = sql.transaction();
        setFound(false);
    }

    public String run(Step.Scope routine) {
        // Writes are kept for going back only inside a transaction block.
        boolean implicit = transaction.status() == TransactionStatus.IDLE;
        transaction.begin();
        try {
            enter(routine, outermost);
            if (leaving != null && !leaving.equals(RETURN)) {
                throw SqlState.SYNTAX_ERROR.error("EXIT or CONTINUE has no such loop or label round it");
            }
            return "DO";
        } catch (SqlException e) {
            throw e.without(SqlException.Field.POSITION);
        } finally {
            if (implicit) {
                transaction.becomeImplicit();
            }
        }
    }

    private void steps(List<Step> steps, VariableScope scope) {
        connection.checkInterrupt();
        for (int i = 0; i < steps.size() && leaving == null; i++) {
            step(steps.get(i), scope);
            sql.notices().client().flushIfFull();
        }
    }

    private void step(Step step, VariableScope scope) {
        switch (step) {
            case Step.Scope nested -> enter(nested, scope);
            case Step.Assign assign -> assign(assign.variable(), sql.evaluate(assign.value(), scope), scope);
            case Step.If test -> steps(sql.isTrue(test.condition(), scope) ? test.then() : test.otherwise(), scope);
            case Step.While loop -> {
                boolean goesOn = true;
                while (goesOn && sql.isTrue(loop.condition(), scope)) {
                    goesOn = iterate(loop.label(), loop.body(), scope);
                }
            }
            case Step.Count loop -> count(loop, scope);
            case Step.ForRows loop -> {
                EmbeddedSql.Result result = sql.run(loop.query(), scope, row -> {
                    assign(loop.targets(), row, scope);
                    return iterate(loop.label(), loop.body(), scope);
                });
                setFound(result.count() > 0);
            }
            case Step.Leave leave -> leaving = sql.isTrue(leave.condition(), scope) ? leave : null;
            case Step.Return _ -> leaving = RETURN;
            case Step.Run run -> statement(run, scope);
            case Step.Diagnose diagnose ->
                diagnose.items().forEach((name, item) -> assign(name, diagnosis(item), scope));
            case Step.Raise raise -> new Raise(sql, scope).raise(raise);
            case Step.Reraise _ -> throw handled();
        }
    }

    private void enter(Step.Scope nested, VariableScope outer) {
        VariableScope scope = new VariableScope(outer);
        nested.declarations().forEach(declaration -> declare(declaration, scope));
        if (nested.handlers().isEmpty()) {
            steps(nested.body(), scope);
        } else {
            SavepointReplay.Point start = transaction.mark();
            try {
                steps(nested.body(), scope);
                // Buffered rows are checked as they are written, and that error is for these handlers.
                transaction.mark();
            } catch (SqlException | EngineException e) {
                handle(nested, redaction.apply(EngineErrors.asSqlException(e)), start, scope);
            }
        }
        String label = nested.label();
        if (leaving != null && !label.isEmpty() && leaving.label().equals(label) && !leaving.continues()) {
            leaving = null;
        }
    }

    private void handle(Step.Scope nested, SqlException error, SavepointReplay.Point start, VariableScope scope) {
        Step.Handler handler = nested.handlers().stream()
                .filter(each -> each.conditions().stream().anyMatch(name -> Raise.catches(name, error.state())))
                .findFirst()
                .orElseThrow(() -> error);
        transaction.failAfter(start);
        transaction.rewind(start);
        SqlException outer = handled;
        handled = error;
        leaving = null;
        try {
            VariableScope inner = new VariableScope(scope).with("sqlstate", diagnosis("returned_sqlstate"));
            steps(handler.body(), inner.with("sqlerrm", diagnosis("message_text")));
        } finally {
            handled = outer;
        }
    }

    private SqlException handled() {
        if (handled == null) {
            throw SqlState.STACKED_DIAGNOSTICS_ACCESSED_WITHOUT_ACTIVE_HANDLER.error("no exception is being handled");
        }
        return handled;
    }

    private Binding diagnosis(String item) {
        return switch (item) {
            case "row_count" -> new Binding(PgType.of(BaseType.INT8), Long.toString(rowCount));
            case "message_text" -> new Binding(TEXT, handled().getMessage());
            default -> new Binding(TEXT, handled().state().code());
        };
    }

    private void declare(Step.Declaration declared, VariableScope scope) {
        String probe = declared.probe();
        String value = declared.value();
        PgType type = probe == null ? null : sql.typeOf(probe);
        var variable = new VariableScope.Variable(type, declared.constant(), declared.notNull(), new HashMap<>());
        if (type != null || value != null) {
            store(declared.name(), variable, value == null ? new Binding(TEXT, null) : sql.evaluate(value, scope));
        }
        scope.declare(declared.name(), variable);
    }

    private void assign(String name, Binding value, VariableScope scope) {
        store(name, scope.writable(name), value);
    }

    private void store(String name, VariableScope.Variable variable, Binding value) {
        PgType type = variable.type();
        if (type == null) {
            throw SqlState.FEATURE_NOT_SUPPORTED.error("record \"%s\" can be set only by INTO or FOR", name);
        }
        if (variable.notNull() && value.text() == null) {
            throw SqlState.NULL_VALUE_NOT_ALLOWED.error(
                    "null value cannot be assigned to variable \"%s\" declared NOT NULL", name);
        }
        variable.values().put("", sql.convert(value, type));
    }

    private void assign(List<String> targets, EmbeddedSql.Row row, VariableScope scope) {
        VariableScope.Variable first = scope.writable(targets.getFirst());
        if (first.type() == null && targets.size() == 1) {
            first.values().clear();
            for (int i = 0; i < row.texts().size(); i++) {
                first.values().putIfAbsent(row.columns().get(i).name(), row.value(i));
            }
            return;
        }
        for (int i = 0; i < targets.size(); i++) {
            assign(targets.get(i), i < row.texts().size() ? row.value(i) : new Binding(TEXT, null), scope);
        }
    }

    private void setFound(boolean found) {
        outermost.with("found", new Binding(EmbeddedSql.BOOL, found ? "t" : "f"));
    }

    /** Runs a loop's body once, and says whether the loop goes on. */
    private boolean iterate(String label, List<Step> body, VariableScope scope) {
        steps(body, scope);
        Step.Leave leave = leaving;
        if (leave != null && (leave.label().isEmpty() || leave.label().equals(label))) {
            leaving = null;
            return leave.continues();
        }
        return leave == null;
    }

    private void count(Step.Count loop, VariableScope scope) {
        long first = bound(loop.from(), scope);
        long last = bound(loop.to(), scope);
        long by = bound(loop.by(), scope);
        if (by <= 0) {
            throw SqlException.invalidParameter("BY value of FOR loop must be greater than zero");
        }
        int sign = loop.reverse() ? -1 : 1;
        boolean goesOn = true;
        for (long i = first; goesOn && sign * i <= sign * last; i += sign * by) {
            VariableScope inner = new VariableScope(scope).with(loop.variable(), new Binding(INT, Long.toString(i)));
            goesOn = iterate(loop.label(), loop.body(), inner);
        }
        setFound(sign * first <= sign * last);
    }

    private long bound(String expression, VariableScope scope) {
        String text = sql.evaluateAs(INT, expression, scope);
        if (text == null) {
            throw SqlState.NULL_VALUE_NOT_ALLOWED.error("a bound of a FOR loop cannot be null");
        }
        return Long.parseLong(text);
    }

    private void statement(Step.Run run, VariableScope scope) {
        boolean takesRow = !run.targets().isEmpty();
        boolean isWrite = sql.isWrite(run.sql());
        boolean single = run.strict() || isWrite;
        List<EmbeddedSql.Row> first = new ArrayList<>();
        EmbeddedSql.Result result = sql.run(run.sql(), scope, row -> {
            if (first.isEmpty()) {
                first.add(row);
            }
            return !takesRow || single;
        });
        rowCount = result.count();
        if (!run.sql().computed() && (isWrite || !result.columns().isEmpty())) {
            setFound(rowCount > 0);
        }
        if (takesRow && result.columns().isEmpty()) {
            throw SqlState.SYNTAX_ERROR.error("INTO used with a command that cannot return data");
        }
        if (!takesRow && !run.discards() && !result.columns().isEmpty()) {
            throw SqlState.SYNTAX_ERROR
                    .error("query has no destination for result data")
                    .withHint("If you want to discard the results of a SELECT, use PERFORM instead.");
        }
        if (takesRow && single && rowCount > 1) {
            throw SqlState.TOO_MANY_ROWS.error("query returned more than one row");
        }
        if (run.strict() && rowCount == 0) {
            throw SqlState.NO_DATA_FOUND.error("query returned no rows");
        }
        if (takesRow) {
            assign(run.targets(), EmbeddedSql.Row.firstOf(first, result.columns()), scope);
        }
    }
}
