package io.lakegate.worker.sql.query;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.Query;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What a name refers to, and what name PostgreSQL gives a column that has no alias. */
final class Names {
    private static final String NAMELESS = "?column?";

    private Names() {}

    static Value resolve(Scope scope, List<String> parts) {
        // The range's name may come after a schema's and a database's.
        for (int column = Math.min(parts.size() - 1, 3); column >= 1; column--) {
            Optional<RangeVariable> range = scope.range(parts.get(column - 1));
            if (range.isPresent()) {
                String name = parts.get(column);
                String qualified = parts.get(column - 1) + "." + name;
                Value value = Scope.column(range.get(), name)
                        .or(() -> SystemColumns.ofDuckLake(List.of(range.get().name(), name)))
                        .orElseThrow(() -> SqlState.UNDEFINED_COLUMN.error("column %s does not exist", qualified));
                return fields(value, parts.subList(column + 1, parts.size()));
            }
        }
        String first = parts.getFirst();
        Optional<Value> value = scope.column(first)
                .filter(found -> parts.size() == 1
                        || found.type().isOpaque()
                        || !found.type().fields().isEmpty())
                .or(() -> scope.range(first).map(range -> wholeRow(scope, range)));
        if (value.isPresent()) {
            return fields(value.get(), parts.subList(1, parts.size()));
        }
        if (scope.mayHaveOtherColumns()) {
            return Value.of(Sql.name(parts), SqlType.OPAQUE);
        }
        if (parts.size() > 1) {
            throw missingRange(parts.get(parts.size() - 2));
        }
        return SystemColumns.ofDuckLake(parts)
                .orElseThrow(() -> SqlException.missing(SqlState.UNDEFINED_COLUMN, "column", first));
    }

    /** Whether {@link #resolve} finds a column or a range by itself. It takes a name that resolves. */
    static boolean isKnown(Scope scope, List<String> parts) {
        for (int column = Math.min(parts.size() - 1, 3); column >= 1; column--) {
            Optional<RangeVariable> range = scope.range(parts.get(column - 1));
            if (range.isPresent()) {
                return Scope.column(range.get(), parts.get(column)).isPresent();
            }
        }
        return scope.column(parts.getFirst()).isPresent()
                || scope.range(parts.getFirst()).isPresent();
    }

    /** Whether the name starts with that of a known column, or of a range. */
    static boolean isColumn(Scope scope, List<String> parts) {
        return scope.column(parts.getFirst()).isPresent()
                || (parts.size() > 1 && scope.range(parts.getFirst()).isPresent());
    }

    static SqlException missingRange(String name) {
        return SqlState.UNDEFINED_TABLE.error("missing FROM-clause entry for table \"%s\"", name);
    }

    static Value wholeRow(Scope scope, RangeVariable range) {
        if (range.knowledge() == RangeVariable.Knowledge.NONE) {
            return Value.of(Sql.name(range.name()), SqlType.OPAQUE);
        }
        Value row = record(range.columns());
        return scope.presence(range)
                .map(marker -> Value.of(row.type(), "CASE WHEN $1 IS NOT NULL THEN $2 END", marker, row))
                .orElse(row);
    }

    static Value anonymousRecord(List<Value> values) {
        List<Output> fields = new ArrayList<>();
        values.forEach(value -> fields.add(new Output("f" + (fields.size() + 1), value)));
        return record(fields);
    }

    static Value record(List<Output> fields) {
        List<Sql> names = Output.engineNames(fields);
        List<Sql> entries = new ArrayList<>();
        boolean opaque = fields.stream().anyMatch(field -> field.type().isOpaque());
        for (int i = 0; i < fields.size(); i++) {
            Value value = fields.get(i).value();
            entries.add(Sql.of("$1 := $2", names.get(i), opaque ? value.unpacked() : value));
        }
        List<SqlType.Field> members = fields.stream()
                .map(field -> new SqlType.Field(field.name(), field.type()))
                .toList();

        return Value.of(opaque ? SqlType.OPAQUE : SqlType.record(members), "struct_pack($1)", Sql.list(entries));
    }

    static Value fields(Value record, List<String> path) {
        Value value = record;
        for (String name : path) {
            SqlType type = value.type();
            if (!type.isOpaque() && !type.is(BaseType.RECORD)) {
                throw SqlState.WRONG_OBJECT_TYPE.error(
                        "column notation .%s applied to type %s, which is not a composite type", name, type.sqlName());
            }
            SqlType field = type.isOpaque()
                    ? type.member(name)
                    : type.fields().stream()
                            .filter(candidate -> candidate.name().equals(name))
                            .map(SqlType.Field::type)
                            .findFirst()
                            .orElseThrow(() -> SqlState.UNDEFINED_COLUMN.error(
                                    "could not identify column \"%s\" in record data type", name));
            value = Value.of(field, "($1).$2", value, Sql.name(name));
        }
        return value;
    }

    static String of(Query.Item item) {
        return item.alias() != null ? item.alias() : of(item.value());
    }

    static String of(Expression value) {
        return strong(value).or(() -> weak(value)).orElse(NAMELESS);
    }

    private static Optional<String> strong(Expression expression) {
        return switch (expression) {
            case Expression.Name name -> Optional.of(name.parts().getLast());
            case Expression.Field field -> Optional.of(field.name());
            case Expression.Call call -> Optional.of(call.name().getLast());
            case Expression.Keyword keyword -> Optional.of(keyword.word());
            case Expression.Subscript subscript -> strong(subscript.operand());
            case Expression.Slice slice -> strong(slice.operand());
            case Expression.Enclosed enclosed -> strong(enclosed.part());
            case Expression.Cast cast -> strong(cast.operand());
            case Expression.Collate collate -> strong(collate.operand());
            case Expression.Case choice ->
                Optional.ofNullable(choice.otherwise()).flatMap(Names::strong);
            case Expression.ArrayOf _, Expression.ArrayQuery _ -> Optional.of("array");
            case Expression.Row _ -> Optional.of("row");
            case Expression.Exists _ -> Optional.of("exists");
            case Expression.Subquery subquery -> firstColumn(subquery.query().body());
            default -> Optional.empty();
        };
    }

    /** A name that any other inside the expression goes before. */
    private static Optional<String> weak(Expression expression) {
        return switch (expression) {
            case Expression.Cast cast -> Optional.of(cast.type().name());
            case Expression.Case _ -> Optional.of("case");
            case Expression.Subscript subscript -> weak(subscript.operand());
            case Expression.Slice slice -> weak(slice.operand());
            case Expression.Enclosed enclosed -> weak(enclosed.part());
            case Expression.Collate collate -> weak(collate.operand());
            default -> Optional.empty();
        };
    }

    private static Optional<String> firstColumn(Query.Body body) {
        return switch (body) {
            case Query.Select select -> select.items().stream().findFirst().map(Names::of);
            case Query.SetOperation operation -> firstColumn(operation.left());
            case Query.Nested nested -> firstColumn(nested.query().body());
            case Query.Values _ -> Optional.of("column1");
            case Query.Report _, Query.Pivot _, Query.Unpivot _ -> Optional.empty();
        };
    }

    /** A record's fields, each as a column. */
    static List<Output> columnsOf(Value record) {
        return record.type().fields().stream()
                .map(field -> new Output(field.name(), fields(record, List.of(field.name()))))
                .toList();
    }

    static List<Value> fieldsOf(Value record) {
        return Output.values(columnsOf(record));
    }
}
