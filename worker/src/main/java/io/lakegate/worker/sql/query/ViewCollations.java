package io.lakegate.worker.sql.query;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.rules.Collations;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Parsing;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** The catalog has no collations of columns, so those of a view are found by translating its query again. */
final class ViewCollations {
    private static final Pattern COLLATE = Pattern.compile("\\bcollate\\b", Pattern.CASE_INSENSITIVE);

    private ViewCollations() {}

    static List<SqlType.Field> of(Context context, Relation view, List<SqlType.Field> columns) {
        Environment environment = context.environment();
        if (!collates(environment, view, new HashSet<>())) {
            return columns;
        }
        Source source = Lexer.statement(view.viewSql().orElseThrow());
        Context inner = ViewDependencies.contextOf(view, source, context.typing());
        List<SqlType.Field> collated = new ArrayList<>(columns);
        List<SqlType.Field> fields = fields(inner, source);
        for (int i = 0; fields.size() == columns.size() && i < fields.size(); i++) {
            if (fields.get(i).type().detail() instanceof SqlType.Detail.Collated(String name)) {
                SqlType.Field column = columns.get(i);
                SqlType type = Collations.under(name, Value.of(Sql.empty(), column.type()))
                        .type();
                collated.set(i, new SqlType.Field(column.name(), type, column.origin()));
            }
        }
        return collated;
    }

    /** None if the query does not translate here, as when it is in DuckDB's dialect. DuckDB may still run the view. */
    private static List<SqlType.Field> fields(Context context, Source source) {
        try {
            return Parsing.storedQuery(source)
                    .map(query -> Queries.translate(context, query, null).fields())
                    .orElse(List.of());
        } catch (SqlException e) {
            context.environment().checkInterrupt();
            return List.of();
        }
    }

    /** Whether it is a view of Lakegate's that has a COLLATE clause, or reads one. */
    private static boolean collates(Environment environment, Relation view, Set<Long> seen) {
        return view.kind() == Relation.Kind.VIEW
                && view.declared().query() != null
                && seen.add(view.oid())
                && (COLLATE.matcher(view.viewSql().orElse("")).find()
                        || environment.dependencies(view).stream().anyMatch(read -> collates(environment, read, seen)));
    }
}
