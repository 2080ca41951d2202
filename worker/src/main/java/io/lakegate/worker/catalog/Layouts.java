package io.lakegate.worker.catalog;

import static io.lakegate.worker.sql.fragment.Sql.number;

import com.google.errorprone.annotations.CompileTimeConstant;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.lake.Metadata;
import io.lakegate.worker.sql.fragment.Sql;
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
import java.util.function.Supplier;

/** Finds a table's {@link Layout}. DuckLake shows its partitioning and sorting only in the metadata, once committed. */
public final class Layouts {
    private static final String FACTS = """
            SELECT * FROM (
            SELECT 'partitioned', c.column_name, k.transform, k.partition_key_index AS place
            FROM {partition_info} i JOIN {partition_column} k USING (partition_id, table_id)
            JOIN {column} c USING (table_id, column_id)
            WHERE table_id = $1 AND $2 AND $3
            UNION ALL
            SELECT 'sorted', k.expression, k.sort_direction || ' ' || replace(k.null_order, '_', ' '), k.sort_key_index
            FROM {sort_info} i JOIN {sort_expression} k USING (sort_id, table_id)
            WHERE table_id = $1 AND $2
            ) ORDER BY place
            """;

    private static final String MOVED = """
            SELECT name FROM (
              SELECT name, is_live, born > min(born) OVER () OR NOT bool_and(is_live) OVER (ORDER BY column_id) AS is_moved
              FROM (SELECT column_id, arg_max(column_name, begin_snapshot) AS name, min(begin_snapshot) AS born,
                      bool_or(end_snapshot IS NULL) AS is_live
                    FROM {column} WHERE table_id = $1 AND parent_column IS NULL
                      AND end_snapshot IS DISTINCT FROM begin_snapshot GROUP BY column_id))
            WHERE is_live AND is_moved""";

    private Layouts() {}

    /** @param session the connection of the transaction that sees the table */
    public static Layout of(Relation table, Metadata metadata, Connection session) {
        Sql name = RelationNames.stored(table, metadata.alias()).sql();
        List<Layout.Column> columns = session.query("DESCRIBE $1", name)
                .map(row -> new Layout.Column(
                        row.text(0),
                        row.text(1),
                        row.text(2).equals("NO"),
                        row.text(4).equals("NULL") ? null : row.textOrNull(4)));
        Map<String, Sql> keys = keys(table, metadata, Long.MAX_VALUE);
        for (String change : table.changes()) {
            follow(change, keys);
        }
        Supplier<List<String>> moved = () -> committed(MOVED, table, metadata, Long.MAX_VALUE).stream()
                .map(row -> row.text(0))
                .toList();
        return new Layout(columns, keys.values().stream().map(Sql::text).toList(), moved);
    }

    /** The clauses of ALTER TABLE that give a table the partitioning and sorting that this one had at a snapshot. */
    public static List<Sql> clausesAt(Relation table, Metadata metadata, long snapshot) {
        return List.copyOf(keys(table, metadata, snapshot).values());
    }

    private static Map<String, Sql> keys(Relation table, Metadata metadata, long snapshot) {
        Map<String, Sql> keys = new TreeMap<>();
        for (Row fact : committed(FACTS, table, metadata, snapshot)) {
            Sql key = fact.text(0).equals("sorted")
                    ? Sql.of("$1 $2", Sql.verbatim(fact.text(1)), Sql.word(fact.text(2)))
                    : partitionKey(Sql.name(fact.text(1)), fact.text(2));
            keys.merge(fact.text(0), key, (first, next) -> Sql.of("$1, $2", first, next));
        }
        keys.replaceAll((kind, list) -> Sql.of("SET $1 BY ($2)", Sql.word(kind), list));
        return keys;
    }

    private static List<Row> committed(
            @CompileTimeConstant String query, Relation table, Metadata metadata, long snapshot) {
        if (Oids.isOfSession(table.oid())) {
            return List.of();
        }
        Sql id = number(Oids.lakeId(table.oid()));
        return metadata.query(query, id, Metadata.liveAt("i", snapshot), Metadata.liveAt("c", snapshot));
    }

    private static Sql partitionKey(Sql column, String transform) {
        if (transform.startsWith("bucket(")) {
            String buckets = transform.substring("bucket(".length(), transform.length() - 1);
            return Sql.of("bucket($1, $2)", Sql.word(buckets), column);
        }
        return transform.equals("identity") ? column : Sql.of("$1($2)", Sql.word(transform), column);
    }

    private static void follow(String change, Map<String, Sql> keys) {
        TokenCursor in = new TokenCursor(Lexer.statements(change).getFirst());
        if (in.peek(2).is("by") && in.acceptWord(Set.of("set", "reset"))) {
            keys.compute(in.peek().value(), (_, _) -> in.previous().is("set") ? Sql.verbatim(change) : null);
        } else if (in.accept("rename", "column")) {
            String from = in.peek().value();
            keys.replaceAll((_, clause) -> renamed(clause, from, in.peek(2).value()));
        }
    }

    private static Sql renamed(Sql clause, String from, String to) {
        Source source = Lexer.statements(clause.text()).getFirst();
        TokenCursor in = new TokenCursor(source);
        List<Sql> words = new ArrayList<>();
        while (!in.atEnd()) {
            Token token = in.next();
            boolean isColumn = in.index() > 3 && token.isName() && token.value().equalsIgnoreCase(from) && !in.at("(");
            words.add(isColumn ? Sql.name(to) : Sql.verbatim(source.textOf(token)));
        }
        return Sql.join(" ", words);
    }
}
