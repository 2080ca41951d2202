package io.lakegate.worker.sql.query;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.sql.builtin.BuiltInRules;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.Parsing;
import io.lakegate.worker.sql.types.Conversions;
import io.lakegate.worker.sql.types.SqlType;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The variables of a routine. Only a translation can tell which of a statement's names stand for them. */
public final class Variables {
    static final Variables NONE = new Variables(_ -> Optional.empty());

    /** A variable's type, and its value as text. */
    public record Binding(PgType type, @Nullable String text) {
        public String literal() {
            return cast(Sql.literalOrNull(text).text(), type);
        }

        /** By the type's name in the catalog, since in SQL a bare {@code character} or {@code bit} has a length. */
        public static String cast(String value, PgType type) {
            PgType.Enumeration labelled = type.enumeration();
            String name = labelled == null
                    ? "pg_catalog.\"%s\"".formatted(SqlType.of(type).element().name())
                    : labelled.name();
            return "(CAST(%s AS %s%s))".formatted(value, name, type.array() ? "[]" : "");
        }
    }

    private record Use(int parts, Binding variable) {}

    private final Function<List<String>, Optional<Binding>> lookup;
    private final SortedMap<Integer, Use> uses = new TreeMap<>();

    private Variables(Function<List<String>, Optional<Binding>> lookup) {
        this.lookup = lookup;
    }

    /** The statement with a literal for each variable. As in PostgreSQL, a definition has none. */
    public static String replace(
            Source source,
            Environment environment,
            ChangePlanner.Writer writer,
            Function<List<String>, Optional<Binding>> lookup) {

        Variables variables = new Variables(lookup);
        Typing typing = new Typing(BuiltInRules.RULES, environment, new HashMap<>());
        ChangePlanner changes = new ChangePlanner(ChangePlanner.Mode.NEEDED, writer);
        Context context = new Context(source, typing, ViewDependencies.untraced(), changes, variables);
        Parsing.stored(source).ifPresent(statement -> writer.translate(context, statement, null));
        StringBuilder text = new StringBuilder();
        int copied = source.start();
        for (int i = 0; i < source.tokens().size() - 1; i++) {
            int start = source.tokens().get(i).start();
            Use use = variables.uses.get(start);
            if (use != null) {
                text.append(source.text(), copied, start).append(use.variable().literal());
                copied = source.tokens().get(i + 2 * (use.parts() - 1)).end();
            }
        }
        return text.append(source.text(), copied, source.end()).toString();
    }

    boolean has(Expression.Name name) {
        return lookup.apply(name.parts()).isPresent();
    }

    Optional<Value> value(Expression.Name name, Scope scope, Typing typing) {
        List<String> parts = name.parts();
        return lookup.apply(parts).map(variable -> {
            Optional<Value> column = parts.size() == 1
                    ? scope.column(parts.getFirst())
                    : scope.range(parts.getFirst()).flatMap(range -> Scope.column(range, parts.getLast()));
            if (column.isPresent()) {
                throw SqlState.AMBIGUOUS_COLUMN
                        .error("column reference \"%s\" is ambiguous", String.join(".", parts))
                        .withDetail("It could refer to either a PL/pgSQL variable or a table column.");
            }
            uses.put(name.at(), new Use(parts.size(), variable));
            Value given = variable.text() == null ? Value.NULL : Value.untyped(variable.text());
            return typing.convert(given, SqlType.of(variable.type()).withoutModifier(), Conversions.Context.EXPLICIT);
        });
    }
}
