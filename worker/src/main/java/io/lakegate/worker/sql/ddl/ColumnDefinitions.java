package io.lakegate.worker.sql.ddl;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.analysis.Clearance;
import io.lakegate.worker.sql.builtin.system.SequenceNames;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.declared.Privilege;
import io.lakegate.worker.sql.deparse.ConstantPrinter;
import io.lakegate.worker.sql.deparse.ExpressionPrinter;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.query.Context;
import io.lakegate.worker.sql.query.Expressions;
import io.lakegate.worker.sql.query.Scope;
import io.lakegate.worker.sql.query.TypeNames;
import io.lakegate.worker.sql.remedy.ParquetValues;
import io.lakegate.worker.sql.rules.PlainNumerics;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.syntax.Definition;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.Expression.LiteralKind;
import io.lakegate.worker.sql.syntax.Parser;
import io.lakegate.worker.sql.syntax.TypeName;
import io.lakegate.worker.sql.types.SqlType;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A column's type and default, for DuckDB and for the record.
 *
 * @param evaluator gives the text of a constant of DuckDB's that is not NULL
 */
record ColumnDefinitions(Context context, Function<Sql, String> evaluator) {
    /** The SQL has all but NOT NULL. */
    record Column(Sql sql, Declarations.Column declared) {}

    /** A type, which is opaque if only DuckDB has it. A domain is its OID, and otherwise zero, beside its base type. */
    record Type(SqlType type, Sql sql, long domain) {
        /** The same to clients, but held by DuckDB in this way. */
        Type holding(SqlType held) {
            return new Type(held, held.sql(), domain);
        }
    }

    /**
     * Lakegate fills defaults from the text. DuckDB gets one too where it can, for those who write with a plain DuckDB.
     *
     * @param constant whether it is a literal, which is all that DuckLake takes in ALTER TABLE
     * @param text as PostgreSQL shows it
     */
    record Default(@Nullable Sql sql, boolean constant, String text) {
        Optional<Sql> literal() {
            return Optional.ofNullable(sql).filter(_ -> constant);
        }
    }

    Column column(Definition.Column parsed, QualifiedName table) {
        String name = parsed.name().last();
        Type type = type(parsed.type(), table);
        Optional<Default> fallback = fallback(parsed.fallback(), name, type.type(), table);
        Sql clause = Sql.clause("DEFAULT", fallback.map(Default::sql).stream().toList());
        String text = fallback.map(Default::text).orElse(null);
        Declarations.Column declared =
                Declarations.Column.of(type.type(), text, null).withDomain(type.domain());
        return new Column(Sql.of("$1 $2$3", Sql.name(name), type.sql(), clause), declared);
    }

    /** For a column of the table under this name. */
    Type type(TypeName parsed, QualifiedName table) {
        Type type = type(parsed);
        if (table.isTemporary()) {
            return type;
        }
        return type.type().isOpaque()
                ? new Type(type.type(), ParquetValues.exactTypes(type.sql()), type.domain())
                : type.holding(type.type().inLake());
    }

    Type type(TypeName parsed) {
        TypeNames.own(context, parsed).ifPresent(new StageLocks(context.typing().environment())::dependency);
        Optional<SqlType> type = TypeNames.resolve(context, parsed);
        BaseType base = type.map(SqlType::base).orElse(null);
        if (base == BaseType.RECORD || base == BaseType.UNKNOWN) {
            String message = "a column cannot have pseudo-type " + parsed.name();
            throw context.error(SqlState.INVALID_TABLE_DEFINITION, message, parsed.at());
        }
        Clearance clearance = context.typing().clearance();
        if (clearance.applies()) {
            Catalog catalog = context.typing().environment().catalog();
            TypeNames.domain(context, parsed)
                    .or(() -> type.filter(SqlType::hasLabels)
                            .flatMap(known ->
                                    catalog.type(known.element().onWire().oid())))
                    .ifPresent(
                            own -> clearance.actor().require(clearance.rights().on(own), Privilege.USAGE));
        }
        long domain = TypeNames.domain(context, parsed)
                .map(found -> found.userType().oid())
                .orElse(0L);
        return type.map(known -> new Type(known, known.sql(), domain))
                .orElseGet(() -> new Type(SqlType.OPAQUE, context.plainCopy(parsed.span()), 0));
    }

    /** Empty for NULL, which is no default. */
    Optional<Default> fallback(Definition.@Nullable Default parsed, String column, SqlType type, QualifiedName table) {
        if (parsed == null) {
            return Optional.empty();
        }
        SequenceNames.usedBy(context.typing().environment().catalog(), parsed.text())
                .forEach(new StageLocks(context.typing().environment())::dependency);
        Expression expression = parsed.value();
        SqlType.Field field = new SqlType.Field(column, type);
        Value assigned = context.at(expression.at(), () -> context.typing().assign(value(expression), field));
        Value value = table.isTemporary() ? assigned : context.typing().persisted(assigned, type);
        Expression.Literal literal = literal(expression).orElse(null);
        if (assigned.isNull() || (literal != null && literal.kind() == LiteralKind.NULL)) {
            return Optional.empty();
        }
        if (type.isArray()) {
            String text = literal != null && literal.kind() == LiteralKind.STRING
                    ? shownConstant(parsed, type, literal.value())
                    : printed(parsed);
            return Optional.of(new Default(null, false, text));
        }
        if (literal == null || type.isOpaque()) {
            // DuckDB takes a lambda's parameter for a column, which a default cannot have.
            String text = value.sql().text();
            boolean needsLakegate = text.contains("lakegate_") || text.contains("lambda ");
            String shown =
                    SequenceNames.qualified(context.typing().environment().catalog(), printed(parsed));
            return Optional.of(new Default(needsLakegate ? null : Sql.of("($1)", value), false, shown));
        }
        if (PlainNumerics.mayMisfit(value.sql().text())) {
            // The column's point is moved when a row takes the default.
            return Optional.of(new Default(null, false, shownConstant(parsed, type, literal.value())));
        }
        // DuckLake takes only a plain literal in ALTER TABLE, and reads the literal 'NULL' as no default.
        String constant = evaluator.apply(value.sql());
        boolean plain = !constant.equals("NULL");
        Sql sql = Sql.of(plain ? "$1" : "CAST($1 AS VARCHAR)", Sql.literal(constant));
        return Optional.of(new Default(sql, plain, shownConstant(parsed, type, constant)));
    }

    /** A default that is kept as text. */
    static Definition.Default parsed(String text) {
        return new Definition.Default(new Parser(TokenCursor.of(text)).expression(), text);
    }

    /** The value that a default gives, before it is assigned to its column. */
    Value valueOf(String text) {
        return over(text).value(parsed(text).value());
    }

    /** For a default that is kept as text, and so has no place in the client's statement. */
    ColumnDefinitions over(String text) {
        return new ColumnDefinitions(new Context(Lexer.statement(text), context.typing()), evaluator);
    }

    private Value value(Expression expression) {
        if (expression instanceof Expression.Subquery) {
            throw SqlState.FEATURE_NOT_SUPPORTED.error("cannot use subquery in DEFAULT expression");
        }
        try {
            return new Expressions(context, new Scope(null)).value(expression);
        } catch (SqlException e) {
            throw e.state() == SqlState.UNDEFINED_COLUMN
                    ? new SqlException(
                            SqlState.FEATURE_NOT_SUPPORTED, "cannot use column reference in DEFAULT expression", e)
                    : e;
        }
    }

    /** The literal under any casts and signs. */
    private static Optional<Expression.Literal> literal(Expression expression) {
        return switch (expression) {
            case Expression.Literal literal -> Optional.of(literal);
            case Expression.Cast cast when !cast.lenient() -> literal(cast.operand());
            case Expression.Operator sign
            when sign.operands().size() == 1 && sign.symbol().equals("-") ->
                literal(sign.operands().getFirst());
            default -> Optional.empty();
        };
    }

    /** A sequence's name and DuckDB's own syntax are kept as written. */
    private String printed(Definition.Default parsed) {
        boolean printable = parsed.value().nodes().stream().noneMatch(node -> switch (node) {
            case Expression.Opaque _, Expression.Star _, Expression.Parameter _, Expression.Name _ -> true;
            case Expression.ListOf _, Expression.Lambda _, Expression.Columns _ -> true;
            case Expression.Subquery _, Expression.Exists _, Expression.ArrayQuery _ -> true;
            case Expression.Call call when call.name().getLast().equals("nextval") -> true;
            case Expression.ArrayOf array when array.elements().isEmpty() -> true;
            default -> value(node).type().isOpaque();
        });
        if (!printable) {
            return shown(parsed);
        }
        ConstantPrinter constants = new ConstantPrinter(context.typing(), evaluator);
        return new ExpressionPrinter(context, new Expressions(context, new Scope(null)), constants)
                .as(parsed.value(), SqlType.UNTYPED)
                .plain();
    }

    private static String shown(Definition.Default parsed) {
        return switch (parsed.value()) {
            case Expression.Keyword _ -> parsed.text().toUpperCase(Locale.ROOT);
            case Expression.Call call
            when call.arguments().isEmpty() -> call.name().getLast() + "()";
            case Expression.Operator _ when !parsed.text().startsWith("(") -> "(" + parsed.text() + ")";
            default -> parsed.text();
        };
    }

    private static String shownConstant(Definition.Default parsed, SqlType column, String constant) {
        Expression.Literal literal = literal(parsed.value()).orElseThrow();
        if (column.is(BaseType.BOOL)) {
            return constant;
        }
        if (literal.kind() == LiteralKind.NUMBER && !parsed.text().contains("::")) {
            String number = parsed.text().replaceAll("[\\s()]", "");
            boolean whole = number.matches("-?\\d{1,18}");
            boolean small = whole && Math.abs(Long.parseLong(number)) <= Integer.MAX_VALUE;
            String type = small ? "integer" : whole ? "bigint" : "numeric";
            return number.startsWith("-") || (whole && !small) ? "'%s'::%s".formatted(number, type) : number;
        }
        if (literal.kind() != LiteralKind.STRING) {
            return parsed.text();
        }
        String text = switch (column.base()) {
            case DATE, TIME, TIMETZ, TIMESTAMP, TIMESTAMPTZ, INTERVAL, UUID, JSONB -> constant;
            default -> literal.value();
        };
        if ((column.is(BaseType.INT4) && text.matches("\\d+"))
                || (column.is(BaseType.NUMERIC) && text.matches("\\d+\\.\\d+"))) {
            return text;
        }
        SqlType type = parsed.value() instanceof Expression.Cast cast
                ? TypeNames.resolve(cast.type()).orElse(column)
                : column;
        return Sql.literal(text).text() + "::"
                + (type.is(BaseType.BPCHAR) ? "bpchar" : type.withoutModifier().sqlName());
    }
}
