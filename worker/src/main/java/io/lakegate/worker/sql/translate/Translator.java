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
import io.lakegate.worker.sql.dml.Writes;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.gate.TokenAnalysis;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.query.ChangePlanner;
import io.lakegate.worker.sql.query.Context;
import io.lakegate.worker.sql.query.Expressions;
import io.lakegate.worker.sql.query.QueryRows;
import io.lakegate.worker.sql.query.Scope;
import io.lakegate.worker.sql.query.TableFunctions;
import io.lakegate.worker.sql.query.ViewDependencies;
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
import org.jspecify.annotations.Nullable;

/** Translates one statement. */
public final class Translator {

    /** Where a query's rows go. */
    public enum Destination {
        /** A numeric is sent as PostgreSQL's exact text. */
        CLIENT,
        /** A table, view or file, which needs DuckDB's own types. */
        STORAGE
    }

    private final Map<Integer, SqlType> parameters;
    private final Context context;
    private @Nullable ChangePlan staging;
    private boolean untouched;

    public Translator(Source source, Map<Integer, SqlType> declared, Environment environment) {
        this(source, declared, environment, ChangePlanner.Mode.NONE);
    }

    public Translator(
            Source source, Map<Integer, SqlType> declared, Environment environment, ChangePlanner.Mode stages) {
        parameters = new HashMap<>(declared);
        context = new Context(
                source,
                new Typing(BuiltInRules.RULES, environment, parameters),
                ViewDependencies.untraced(),
                new ChangePlanner(stages, Writes::translate));
    }

    /** A statement that is no query and no write, such as CREATE MACRO, is left to DuckDB. */
    public Translation translate(Destination destination) {
        return Parsing.reading(() -> Parser.parse(context.source()))
                .map(statement -> translate(statement, destination))
                .orElseGet(() -> Parsing.reading(() -> Parser.soleExpression(context.source()))
                        .map(this::around)
                        .orElseGet(this::untouched));
    }

    private Translation around(Expression.Part part) {
        Sql translated = context.source().tokens().getFirst().is("call")
                ? new TableFunctions(context, new Scope(null)).call(part.value(), part.span())
                : new Expressions(context, new Scope(null)).value(part.value()).sql();
        untouched = true;
        return translation(
                Sql.of("$1 $2", context.copy(new Span(0, part.span().from())), translated),
                Optional.empty(),
                StatementKind.of(context.source()));
    }

    /**
     * Empty unless it is a statement about tables, views or schemas.
     *
     * @param alias DuckDB's name for the lake
     * @param evaluator gives the text of a constant expression of DuckDB's
     */
    public Optional<Translation> define(String alias, Function<Sql, String> evaluator) {
        context.typing().environment().settleBefore(context.source());
        return Parsing.reading(() -> DefinitionParser.parse(context.source()))
                .map(definition -> asWritten(new Definitions(DdlContext.of(context, alias, evaluator))
                        .translate(definition)
                        .whole()));
    }

    /** The same for a statement in DuckDB's dialect. Empty if DuckDB may have it as it is. */
    public Optional<Translation> defineAsDuckDb(String alias, Function<Sql, String> evaluator) {
        if (!DuckDbDefinitions.concerns(StatementHead.of(context.source()))) {
            return Optional.empty();
        }
        context.typing().findings().leaveToEngine();
        DdlContext ddl = DdlContext.of(context, alias, evaluator);
        return new DuckDbDefinitions(ddl).translate()
                ? Optional.of(asWritten(ddl.script().whole()))
                : Optional.empty();
    }

    /** Present if the translation is of a staged write. Its SQL then only stands for that, and changes nothing. */
    public Optional<ChangePlan> staging() {
        return Optional.ofNullable(staging);
    }

    /** Whether the statement was left to DuckDB, so that nothing is known of the rows that it writes. */
    public boolean isUntouched() {
        return untouched;
    }

    private Sql staged(Sql result) {
        staging = context.changes().plan(result).orElse(null);
        return staging == null ? result : staging.asQuery();
    }

    public Translation untouched() {
        untouched = true;
        Renames.requireSafeRename(context.source(), context.typing().environment());
        return asWritten(
                Script.of(context.copy(new Span(0, context.source().tokens().size() - 1))));
    }

    /** For a statement of which DuckDB gets the parts that were not resolved in the client's own words. */
    private Translation asWritten(Script script) {
        return new Translation(
                script, Optional.empty(), parameters, analysis(StatementKind.of(context.source()), context::source));
    }

    private Translation translation(Sql sql, Optional<List<SqlType.Field>> columns, StatementKind kind) {
        context.typing().findings().note(sql.variance());
        Supplier<Source> translated =
                () -> Lexer.statements(sql.render(context.source().text(), number -> "$" + number)
                                .text())
                        .getFirst();
        return new Translation(Script.of(sql), columns, parameters, analysis(kind, translated));
    }

    /** What DuckDB is left to resolve is taken from the tokens that it gets. */
    private Analysis analysis(StatementKind kind, Supplier<Source> forEngine) {
        Findings findings = context.typing().findings();
        if (findings.isComplete()) {
            return findings.analysis(kind);
        }
        new TokenAnalysis(findings, context.typing().environment().alias()).addStatement(forEngine.get());
        return findings.analysis(StatementKind.of(context.source()));
    }

    private StatementKind kindOf(Statement statement) {
        return switch (statement) {
            case Query _ ->
                context.typing().findings().writesAnything() ? StatementKind.WRITING_SELECT : StatementKind.SELECT;
            case Statement.Insert _ -> StatementKind.INSERT;
            case Statement.Update _ -> StatementKind.UPDATE;
            case Statement.Delete _ -> StatementKind.DELETE;
            case Statement.Merge _ -> StatementKind.MERGE;
        };
    }

    private Translation translate(Statement statement, Destination destination) {
        Typing typing = context.typing();
        QueryRows rows = Writes.translate(context, statement, null).settled(typing);
        if (rows.isOpen()) {
            return translation(staged(rows.sql(typing)), Optional.empty(), kindOf(statement));
        }
        if (rows.outputs().isEmpty() && statement instanceof Query) {
            throw new SqlException(SqlState.FEATURE_NOT_SUPPORTED, "a result with no columns is not supported");
        }
        List<Value> values = rows.values().stream()
                .map(value -> destination == Destination.CLIENT ? typing.shown(value) : value.storable())
                .toList();
        return translation(staged(rows.sql(values)), Optional.of(rows.fields()), kindOf(statement));
    }
}
