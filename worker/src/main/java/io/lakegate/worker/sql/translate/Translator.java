package io.lakegate.worker.sql.translate;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.families.Families;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.rules.Sql;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.syntax.Parser;
import io.lakegate.worker.sql.syntax.Query;
import io.lakegate.worker.sql.syntax.Span;
import io.lakegate.worker.sql.syntax.Statement;
import io.lakegate.worker.sql.types.SqlType;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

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

    public Translator(Source source, Map<Integer, SqlType> declared, Environment environment) {
        parameters = new HashMap<>(declared);
        context = new Context(source, new Typing(Families.RULES, environment, parameters));
    }

    /** What PostgreSQL's grammar does not have goes to DuckDB untouched, which either knows it or finds the mistake. */
    public Translation translate(Destination destination) {
        Optional<Statement> statement;
        try {
            statement = Parser.parse(context.source());
            Optional<Sql> definition = statement.isEmpty() ? Definitions.translate(context) : Optional.empty();
            if (definition.isPresent()) {
                return new Translation(definition.get(), Optional.empty(), parameters);
            }
        } catch (SqlException e) {
            if (e.state() != SqlState.SYNTAX_ERROR) {
                throw e;
            }
            return untouched();
        }
        return statement.map(parsed -> translate(parsed, destination)).orElseGet(this::untouched);
    }

    public Translation untouched() {
        return new Translation(
                context.copy(new Span(0, context.source().tokens().size() - 1)), Optional.empty(), parameters);
    }

    private Translation translate(Statement statement, Destination destination) {
        if (statement instanceof Statement.Wrapped wrapped) {
            boolean explained =
                    context.source().tokens().get(wrapped.before().from()).is("explain");
            Translation inner = translate(wrapped.inner(), Destination.STORAGE);
            if (!explained
                    && !context.source().tokens().get(wrapped.before().to() - 2).is(")")) {
                inner.columns().ifPresent(Translator::requireDistinctNames);
            }
            Sql sql = Sql.of("$1 $2$3", context.copy(wrapped.before()), inner.sql(), context.clause(wrapped.after()));
            return new Translation(sql, explained ? Optional.empty() : inner.columns(), parameters);
        }
        Typing typing = context.typing();
        Rows rows = Writes.translate(context, statement, null).settled(typing);
        if (rows.isOpen()) {
            return new Translation(rows.sql(typing), Optional.empty(), parameters);
        }
        if (rows.outputs().isEmpty() && statement instanceof Query) {
            throw new SqlException(SqlState.FEATURE_NOT_SUPPORTED, "a result with no columns is not supported");
        }
        List<Value> values = rows.values().stream()
                .map(value -> destination == Destination.CLIENT ? typing.shown(value) : storable(value))
                .toList();
        return new Translation(rows.sql(values), Optional.of(rows.fields()), parameters);
    }

    /** The type of a bare numeric column is what tells its trailing zeros for padding when it is read again. */
    private static Value storable(Value value) {
        SqlType type = value.type();
        return type.base() == BaseType.NUMERIC && type.scaleVaries() && type.scale() <= SqlType.WIDE_SCALE
                ? value.castTo(SqlType.NUMERIC.withDimensions(type.dimensions()))
                : value;
    }

    private static void requireDistinctNames(List<SqlType.Field> columns) {
        Set<String> seen = new HashSet<>();
        for (SqlType.Field column : columns) {
            if (!seen.add(column.name().toLowerCase(Locale.ROOT))) {
                throw new SqlException(
                        SqlState.DUPLICATE_COLUMN, "column \"%s\" specified more than once".formatted(column.name()));
            }
        }
    }
}
