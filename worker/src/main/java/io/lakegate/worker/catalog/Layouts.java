package io.lakegate.worker.catalog;

import static io.lakegate.config.SqlText.identifier;
import static java.util.Objects.requireNonNull;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.history.Snapshots;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.schema.Layout;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Finds a table's {@link Layout}. DuckLake shows its partitioning and sorting only in the metadata, once committed. */
public final class Layouts {
    private static final String FACTS = """
            SELECT * FROM (
            SELECT 'partitioned', c.column_name, k.transform, k.partition_key_index::VARCHAR AS place
            FROM {}partition_info i JOIN {}partition_column k USING (partition_id, table_id)
            JOIN {}column c USING (table_id, column_id)
            WHERE table_id = {id} AND {i lives} AND {c lives}
            UNION ALL
            SELECT 'sorted', k.expression, k.sort_direction || ' ' || replace(k.null_order, '_', ' '), k.sort_key_index::VARCHAR
            FROM {}sort_info i JOIN {}sort_expression k USING (sort_id, table_id)
            WHERE table_id = {id} AND {i lives}
            ) ORDER BY place::BIGINT
            """;

    private static final String MOVED = """
            SELECT name FROM (
              SELECT name, is_live, born > min(born) OVER () OR NOT bool_and(is_live) OVER (ORDER BY column_id) AS is_moved
              FROM (SELECT column_id, arg_max(column_name, begin_snapshot) AS name, min(begin_snapshot) AS born,
                      bool_or(end_snapshot IS NULL) AS is_live
                    FROM {}column WHERE table_id = {id} AND parent_column IS NULL
                      AND end_snapshot IS DISTINCT FROM begin_snapshot GROUP BY column_id))
            WHERE is_live AND is_moved""";

    private Layouts() {}

    /** @param session the connection of the transaction that sees the table */
    public static Layout of(Relation table, Lake lake, Connection session) {
        List<Layout.Column> columns = new ArrayList<>();
        String name = RelationNames.stored(table, lake.alias()).sql().text();
        for (List<@Nullable String> row : session.rows("DESCRIBE " + name)) {
            columns.add(new Layout.Column(
                    requireNonNull(row.get(0)),
                    requireNonNull(row.get(1)),
                    "NO".equals(row.get(2)),
                    "NULL".equals(row.get(4)) ? null : row.get(4)));
        }
        Map<String, String> keys = keys(table, lake, Long.MAX_VALUE);
        for (String change : table.changes()) {
            follow(change, keys);
        }
        return new Layout(
                columns,
                List.copyOf(keys.values()),
                () -> committed(MOVED, table, lake, Long.MAX_VALUE).stream()
                        .map(row -> requireNonNull(row.getFirst()))
                        .toList());
    }

    /** The clauses of ALTER TABLE that give a table the partitioning and sorting that this one had at a snapshot. */
    public static List<String> clausesAt(Relation table, Lake lake, long snapshot) {
        return List.copyOf(keys(table, lake, snapshot).values());
    }

    private static Map<String, String> keys(Relation table, Lake lake, long snapshot) {
        Map<String, String> keys = new TreeMap<>();
        for (List<@Nullable String> fact : committed(FACTS, table, lake, snapshot)) {
            String kind = requireNonNull(fact.getFirst());
            String subject = requireNonNull(fact.get(1));
            String detail = requireNonNull(fact.get(2));
            String key = kind.equals("sorted") ? subject + " " + detail : partitionKey(subject, detail);
            keys.merge(kind, key, (first, next) -> first + ", " + next);
        }
        keys.replaceAll((kind, list) -> "SET %s BY (%s)".formatted(kind, list));
        return keys;
    }

    private static List<List<@Nullable String>> committed(String query, Relation table, Lake lake, long snapshot) {
        if (Oids.isOfSession(table.oid())) {
            return List.of();
        }
        String tables = identifier(lake.metadataDatabase()) + "."
                + identifier(lake.upkeepPlan().metadataSchema()) + ".ducklake_";
        try (Connection connection = lake.database().connect()) {
            return connection.rows(query.replace("{id}", Long.toString(Oids.lakeId(table.oid())))
                    .replace("{i lives}", Snapshots.live("i", snapshot))
                    .replace("{c lives}", Snapshots.live("c", snapshot))
                    .replace("{}", tables));
        }
    }

    private static String partitionKey(String column, String transform) {
        if (transform.startsWith("bucket(")) {
            return transform.replace(")", ", " + identifier(column) + ")");
        }
        return transform.equals("identity") ? identifier(column) : transform + "(" + identifier(column) + ")";
    }

    private static void follow(String change, Map<String, String> keys) {
        TokenCursor in = new TokenCursor(Lexer.statements(change).getFirst());
        if (in.peek(2).is("by") && in.acceptWord(Set.of("set", "reset"))) {
            keys.compute(in.peek().value(), (_, _) -> in.previous().is("set") ? change : null);
        } else if (in.accept("rename", "column")) {
            String from = in.peek().value();
            keys.replaceAll((_, clause) -> renamed(clause, from, in.peek(2).value()));
        }
    }

    private static String renamed(String clause, String from, String to) {
        Source source = Lexer.statements(clause).getFirst();
        TokenCursor in = new TokenCursor(source);
        List<String> words = new ArrayList<>();
        while (!in.atEnd()) {
            Token token = in.next();
            boolean isColumn = in.index() > 3 && token.isName() && token.value().equalsIgnoreCase(from) && !in.at("(");
            words.add(isColumn ? identifier(to) : source.textOf(token));
        }
        return String.join(" ", words);
    }
}
