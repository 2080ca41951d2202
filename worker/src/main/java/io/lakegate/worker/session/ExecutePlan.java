package io.lakegate.worker.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.message.Column;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.command.Argument;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.Commands;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.types.Conversions;
import io.lakegate.worker.sql.types.SqlType;
import io.lakegate.worker.statement.Outcome;
import io.lakegate.worker.statement.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** EXECUTE, alone or as the query of EXPLAIN or CREATE TABLE AS. Its arguments are evaluated once, and then bound. */
record ExecutePlan(Planner planner, PreparedStatements statements, Settings settings, Command.Execute execute)
        implements Plan {
    /** With no length, these names mean a length of one. */
    private static final Set<BaseType> FIXED_LENGTH = Set.of(BaseType.BPCHAR, BaseType.BIT);

    /** What it would run today, unless that is part of another statement. */
    Optional<Statement> target() {
        return Optional.of(execute.name())
                .filter(name -> execute.before().isEmpty() && statements.has(name))
                .map(statements::named)
                .filter(statement -> !(statement.command() instanceof Command.Execute));
    }

    @Override
    public Optional<List<Column>> columns() {
        if (execute.before().isEmpty() || !statements.has(execute.name())) {
            return target().flatMap(statement -> statement.plan().columns());
        }
        try (Plan whole = whole(statements.named(execute.name()))) {
            return whole.columns();
        }
    }

    @Override
    public Outcome run(Parameters none, List<Format> formats) {
        Statement prepared = statements.named(execute.name());
        if (prepared.command() instanceof Command.Execute) {
            throw SqlException.unsupported("EXECUTE of an EXECUTE");
        }
        Parameters values = evaluate(prepared.plan().parameterTypes());
        try (Plan whole = execute.before().isEmpty() ? null : whole(prepared)) {
            return (whole == null ? prepared.plan() : whole).run(values, formats);
        } catch (SqlException e) {
            throw e.without(SqlException.Field.POSITION);
        }
    }

    private Plan whole(Statement prepared) {
        if (!(prepared.command() instanceof Command.Engine inner)) {
            throw SqlState.WRONG_OBJECT_TYPE.error("prepared statement is not a query or a write");
        }
        String sql = execute.before() + inner.source().statementText() + execute.after();
        try {
            return planner.plan(Commands.parse(Lexer.statement(sql)), prepared.parameterOids())
                    .plan();
        } catch (SqlException e) {
            throw e.without(SqlException.Field.POSITION);
        }
    }

    private Parameters evaluate(List<PgType> types) {
        List<Argument> arguments = execute.arguments();
        if (types.isEmpty()) {
            return Parameters.NONE;
        }
        if (arguments.size() != types.size()) {
            throw SqlState.SYNTAX_ERROR
                    .error("wrong number of parameters for prepared statement \"%s\"", execute.name())
                    .withDetail("Expected %d parameters but got %d.".formatted(types.size(), arguments.size()));
        }
        requireAssignable(types);
        Sql casts = Sql.list(IntStream.range(0, types.size())
                .mapToObj(i -> asText(Sql.verbatim(arguments.get(i).text()), types.get(i)))
                .toList());
        List<byte @Nullable []> values = new ArrayList<>();
        for (String text : planner.queries.row(Sql.of("SELECT $1", casts)).values()) {
            values.add(text == null ? null : text.getBytes(UTF_8));
        }
        return Parameters.decode(types, List.of(), values, settings.style());
    }

    private void requireAssignable(List<PgType> types) {
        List<Argument> arguments = execute.arguments();
        Sql columns = Sql.list(arguments, argument -> Sql.of("($1)", Sql.verbatim(argument.text())));
        List<PgType> given = planner.queries.columnTypes(Sql.of("SELECT $1", columns));
        for (int i = 0; i < types.size(); i++) {
            Source value = arguments.get(i).value();
            Token first = value.tokens().getFirst();
            boolean untyped = value.tokens().size() == 2 && (first.kind() == Token.Kind.STRING || first.is("null"));
            String from = SqlType.of(given.get(i)).name();
            if (!untyped
                    && !Conversions.allows(from, SqlType.of(types.get(i)).name(), Conversions.Context.ASSIGNMENT)) {
                String message = "parameter $%d of type %s cannot be coerced to the expected type %s"
                        .formatted(i + 1, given.get(i).sqlName(), types.get(i).sqlName());
                throw value.error(SqlState.DATATYPE_MISMATCH, message, first)
                        .withHint("You will need to rewrite or cast the expression.");
            }
        }
    }

    private static Sql asText(Sql argument, PgType type) {
        Sql value = FIXED_LENGTH.contains(type.base())
                ? argument
                : Sql.of("CAST(($1) AS $2)", argument, Sql.verbatim(type.sqlName()));
        return Sql.of(
                type.base().isReference() && !type.array() ? "CAST(($1)::oid AS text)" : "CAST(($1) AS text)", value);
    }
}
