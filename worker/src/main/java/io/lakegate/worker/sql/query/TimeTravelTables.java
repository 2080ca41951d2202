package io.lakegate.worker.sql.query;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.From;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** A table with an AT clause. DuckDB knows its columns, but not what they were declared as, such as jsonb or an enum. */
final class TimeTravelTables {
    private static final Pattern CHANGE_FEED = Pattern.compile("(ducklake_)?table_(changes|insertions|deletions)");

    private TimeTravelTables() {}

    /** The change feed's columns, with the types of those that DuckDB's type would misrepresent. */
    static RangeVariable ofChanges(Context context, Expression.Call call, RangeVariable described) {
        String function = call.name().getLast();
        if (!CHANGE_FEED.matcher(function).matches()) {
            return described;
        }
        List<String> name = new ArrayList<>();
        if (function.startsWith("ducklake_")) {
            argument(call, "schema_name", 1).ifPresent(name::add);
            argument(call, "table_name", 2).ifPresent(name::add);
        } else {
            name.addAll(call.name()
                    .subList(Math.max(0, call.name().size() - 2), call.name().size() - 1));
            name.remove(context.environment().alias());
            argument(call, "table_name", 0).ifPresent(name::add);
        }
        Optional<Relation> table =
                name.isEmpty() ? Optional.empty() : context.environment().table(name);
        List<SqlType.Field> fields = new ArrayList<>(Output.fields(described.columns()));
        fields.replaceAll(field -> table.flatMap(found -> found.column(field.name()))
                .map(Attribute::type)
                .filter(type -> type.isHeldAsText() || type.isPlainNumeric())
                .filter(type -> type.engineName().equals(field.type().engineName()))
                .map(type -> new SqlType.Field(field.name(), type))
                .orElse(field));
        return RangeVariable.of(described.name(), fields, described.knowledge());
    }

    private static Optional<String> argument(Expression.Call call, String name, int position) {
        List<Expression.Argument> all = call.arguments();
        return all.stream()
                .filter(each -> name.equals(each.name()))
                .findFirst()
                .or(() -> all.stream().skip(position).findFirst())
                .flatMap(each -> each.value() instanceof Expression.Literal literal
                        ? Optional.of(literal.value())
                        : Optional.empty());
    }

    /** The text of a snapshot's id or time. Empty for a parameter. */
    static String point(Context context, Sql value) {
        return context.texts(context.withNulls(Sql.of("SELECT coalesce(CAST($1 AS VARCHAR), '')", value)))
                .getFirst();
    }

    /** @param described the table's range, as DuckDB describes it with the clause */
    static RangeVariable declared(Context context, From.Table table, Sql clause, RangeVariable described) {
        Environment environment = context.environment();
        String text = context.withNulls(clause).text();
        Optional<Relation> present = environment.table(table.name());
        Optional<Relation> past = Optional.empty();
        int arrow = text.indexOf("=>");
        if (arrow > 0 && described.knowledge() == RangeVariable.Knowledge.DESCRIBED) {
            Sql point = Sql.verbatim(text.substring(arrow + 2, text.lastIndexOf(')')));
            String value = point(context, point);
            // A parameter has no value yet, so the present stands in, as it does for DuckDB's description.
            past = value.isEmpty() ? present : environment.tableAt(table.name(), value);
        }
        List<Attribute> columns = past.map(Relation::columns).orElse(List.of());
        List<SqlType.Field> fields = new ArrayList<>(Output.fields(described.columns()));
        for (int i = 0; i < fields.size() && fields.size() == columns.size(); i++) {
            SqlType type = columns.get(i).type();
            if (!type.isOpaque()
                    && type.engineName().equals(fields.get(i).type().engineName())) {
                fields.set(i, new SqlType.Field(fields.get(i).name(), type));
            }
        }
        return RangeVariable.of(described.name(), fields, described.knowledge())
                // The table of that time may be gone, and with it what is known of its older types.
                .unfiltered(Set.of(BaseType.NUMERIC))
                .unfiltered(present.map(environment::widenedTypes).orElse(Set.of()));
    }
}
