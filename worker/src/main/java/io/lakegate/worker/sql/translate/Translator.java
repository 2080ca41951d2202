package io.lakegate.worker.sql.translate;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.Findings;
import io.lakegate.worker.sql.builtin.BuiltInRules;
import io.lakegate.worker.sql.change.ChangePlan;
import io.lakegate.worker.sql.command.StatementHead;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.ddl.DdlContext;
import io.lakegate.worker.sql.ddl.Definitions;
import io.lakegate.worker.sql.ddl.DuckDbDefinitions;
import io.lakegate.worker.sql.ddl.Renames;
import io.lakegate.worker.sql.ddl.Script;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.dml.Batches;
import io.lakegate.worker.sql.dml.Writes;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.gate.TokenAnalysis;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.query.BatchRows;
import io.lakegate.worker.sql.query.ChangePlanner;
import io.lakegate.worker.sql.query.Context;
import io.lakegate.worker.sql.query.Expressions;
import io.lakegate.worker.sql.query.QueryRows;
import io.lakegate.worker.sql.query.Scope;
import io.lakegate.worker.sql.query.TableFunctions;
import io.lakegate.worker.sql.query.ViewDependencies;
import io.lakegate.worker.sql.rules.Arithmetic;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.syntax.DefinitionParser;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.Parser;
import io.lakegate.worker.sql.syntax.Parsing;
import io.lakegate.worker.sql.syntax.Query;
import io.lakegate.worker.sql.syntax.Span;
import io.lakegate.worker.sql.syntax.Statement;
import io.lakegate.worker.sql.types.SqlType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Translates one statement. */
public final class Translator {

    /** Where a query's rows go. */
    public enum Destination {
        /** A numeric is sent as PostgreSQL's exact text. */
        CLIENT,
        /** A file that DuckDB writes. A packed numeric is given as its text, for which the writer must choose a decimal. */
        FILE,
        /** A table or view, which needs DuckDB's own types. */
        STORAGE
    }

    private final Map<Integer, SqlType> parameters;
    private final Source source;
    private final Environment environment;
    private final Typing typing;
    private final Context context;

    public Translator(Source source, Map<Integer, SqlType> declared, Environment environment) {
        this(source, declared, environment, ChangePlanner.Mode.NONE);
    }

    public Translator(Source source, Map<Integer, SqlType> declared, Environment environment, ChangePlanner.Mode mode) {
        parameters = new HashMap<>(declared);
        this.source = source;
        this.environment = environment;
        typing = new Typing(BuiltInRules.RULES, environment, parameters);
        context = new Context(source, typing, ViewDependencies.untraced(), new ChangePlanner(mode, Writes::translate));
    }

    /** Gives a translation only if the session may run it. */
    public Translation cleared(Function<Translator, Translation> translation) {
        return typing.clearance().guarding(() -> {
            Translation translated = translation.apply(this);
            if (mayWriteRecords(translated.analysis())
                    && !typing.clearance().rights().current().isSuperuser()) {
                throw SqlState.INSUFFICIENT_PRIVILEGE.error("permission denied for schema " + Declarations.SCHEMA);
            }
            return translated;
        });
    }

    /** They hold the roles and grants, and DuckDB would take them for any other view. */
    private boolean mayWriteRecords(Analysis analysis) {
        return !analysis.complete()
                && analysis.kind().effect() == StatementKind.Effect.CHANGES_SCHEMA
                && (source.tokens().stream().anyMatch(token -> token.value().equalsIgnoreCase(Declarations.SCHEMA))
                        || Lexer.fold(environment.backend().setting("search_path"))
                                .contains(Declarations.SCHEMA));
    }

    /** A statement that is no query and no write, such as CREATE MACRO, is left to DuckDB. */
    public Translation translate(Destination destination) {
        return translate(destination, Arithmetic.FAST);
    }

    public Translation translate(Destination destination, Arithmetic arithmetic) {
        return Parsing.reading(() -> Parser.parse(source))
                .map(statement -> typing.numerics().computing(arithmetic, () -> translate(statement, destination)))
                .orElseGet(() -> Parsing.reading(() -> Parser.soleExpression(source))
                        .map(this::around)
                        .orElseGet(this::untouched));
    }

    private Translation around(Expression.Part part) {
        Sql translated = source.tokens().getFirst().is("call")
                ? new TableFunctions(context, new Scope(null)).call(part.value(), part.span())
                : new Expressions(context, new Scope(null))
                        .value(part.value())
                        .unpacked()
                        .sql();

        Sql sql = Sql.of("$1 $2", context.copy(new Span(0, part.span().from())), translated);
        Analysis analysis = analysis(StatementKind.of(source), sql);
        return new Translation(Script.of(sql), Optional.empty(), parameters, Optional.empty(), true, analysis);
    }

    /**
     * Empty unless it is a statement about tables, views or schemas.
     *
     * @param evaluator gives the text of a constant expression of DuckDB's
     */
    public Optional<Translation> define(Function<Sql, String> evaluator) {
        environment.settleBefore(source);
        return Parsing.reading(() -> DefinitionParser.parse(source)).map(definition -> {
            Script script = DdlContext.stage(
                    context,
                    environment.alias(),
                    evaluator,
                    ddl -> new Definitions(ddl).translate(definition).whole());
            return asWritten(script, false);
        });
    }

    /** The same for a statement in DuckDB's dialect. Empty if DuckDB may have it as it is. */
    public Optional<Translation> defineAsDuckDb(Function<Sql, String> evaluator) {
        if (!DuckDbDefinitions.concerns(StatementHead.of(source))) {
            return Optional.empty();
        }
        typing.findings().leaveToEngine();
        return DdlContext.stage(
                context,
                environment.alias(),
                evaluator,
                ddl -> new DuckDbDefinitions(ddl).translate()
                        ? Optional.of(asWritten(ddl.script().whole(), false))
                        : Optional.empty());
    }

    public Translation untouched() {

        Renames.requireSafeRename(source, environment);
        return asWritten(Script.of(context.copy(new Span(0, source.tokens().size() - 1))), true);
    }

    /** For a statement of which DuckDB gets the parts that were not resolved in the client's own words. */
    private Translation asWritten(Script script, boolean untouched) {
        Analysis analysis = analysis(StatementKind.of(source), () -> source);
        return new Translation(script, Optional.empty(), parameters, Optional.empty(), untouched, analysis);
    }

    private Translation translation(Sql result, Optional<List<SqlType.Field>> columns, StatementKind kind) {
        Optional<ChangePlan> changes = context.changes().plan(result);
        Sql sql = changes.map(ChangePlan::asQuery).orElse(result);
        return new Translation(Script.of(sql), columns, parameters, changes, false, analysis(kind, sql));
    }

    private Analysis analysis(StatementKind kind, Sql sql) {
        typing.findings().note(sql.variance());
        typing.clearance().inspect(sql);
        return analysis(
                kind,
                () -> Lexer.statement(
                        sql.render(source.text(), number -> "$" + number).text()));
    }

    /** What DuckDB is left to resolve is taken from the tokens that it gets. */
    private Analysis analysis(StatementKind kind, Supplier<Source> forEngine) {
        Findings findings = typing.findings();
        if (findings.isComplete()) {
            return findings.analysis(kind);
        }
        // Whatever the user may not leave to DuckDB has been entered where it was met.
        findings.clearance()
                .trusting(() -> new TokenAnalysis(findings, environment.alias()).addStatement(forEngine.get()));
        return findings.analysis(StatementKind.of(source));
    }

    private StatementKind kindOf(Statement statement) {
        return switch (statement) {
            case Query _ -> typing.findings().writesAnything() ? StatementKind.WRITING_SELECT : StatementKind.SELECT;
            case Statement.Insert _ -> StatementKind.INSERT;
            case Statement.Update _ -> StatementKind.UPDATE;
            case Statement.Delete _ -> StatementKind.DELETE;
            case Statement.Merge _ -> StatementKind.MERGE;
        };
    }

    private Translation translate(Statement statement, Destination destination) {

        if (context.changes().mode() != ChangePlanner.Mode.BATCH) {
            QueryRows rows = Writes.translate(context, statement, null).settled(typing);
            rows.fields().forEach(field -> typing.numerics().show(field.type()));
            boolean repeatable = destination == Destination.CLIENT
                    && kindOf(statement) == StatementKind.SELECT
                    && !typing.findings().locksRows();
            return repeatable && typing.numerics().startKeepingScales()
                    ? translate(statement, destination)
                    : translation(statement, rows, destination);
        }
        context.changes().runFor(new BatchRows(typing, parameters.size() / 2));
        Batches.Translated batch = Batches.translate(context, statement);
        return translation(statement, batch.rows().settled(typing), destination).ofBatch(batch.order());
    }

    private Translation translation(Statement statement, QueryRows rows, Destination destination) {
        if (rows.isOpen()) {
            return translation(rows.sql(typing), Optional.empty(), kindOf(statement));
        }
        if (rows.outputs().isEmpty() && statement instanceof Query) {
            throw SqlException.unsupported("a result with no columns");
        }
        List<Value> values = rows.values().stream()
                .map(value -> destination == Destination.CLIENT
                                || (destination == Destination.FILE
                                        && value.type().isPacked())
                        ? typing.shown(value)
                        : value.unpacked())
                .toList();
        return translation(rows.sql(values), Optional.of(rows.fields()), kindOf(statement));
    }
}
