package io.lakegate.worker.lake;

import com.google.errorprone.annotations.CompileTimeConstant;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Database;
import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.sql.fragment.Fragment;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Names and queries the tables in which DuckLake keeps a lake's metadata. In a template, {@code {snapshot}} stands for
 * the table ducklake_snapshot, and so on, and $1 to $9 stand for the fragments that follow it.
 *
 * @param alias the name of the lake's catalog in DuckDB
 * @param schema the schema of the metadata database that holds the tables
 */
public record Metadata(String alias, String schema, Function<Sql, Rows> runner) {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{([a-z_]+)}|\\$([1-9])");
    private static final String OPTION_IS_ON =
            "SELECT value FROM ducklake_options($1) WHERE option_name = $2 AND value = 'true'";

    /** Gives each query a connection of its own, so that it leaves a session's transaction alone. */
    static Metadata of(Database database, String alias, String schema) {
        return new Metadata(alias, schema, query -> {
            try (Connection connection = database.connect()) {
                return connection.query(query);
            }
        });
    }

    /** The same tables, as this connection's transaction sees them. */
    public Metadata on(Connection connection) {
        return new Metadata(alias, schema, connection::query);
    }

    /** The name under which DuckLake has attached the metadata database. */
    public String database() {
        return "__ducklake_metadata_" + alias;
    }

    /** For a table whose name is computed, or which the metadata itself holds, as it does those of inlined data. */
    public Sql table(String name) {
        return Sql.name(List.of(database(), schema, name));
    }

    public Sql sql(@CompileTimeConstant String template, Fragment... fillings) {
        List<Fragment> parts = new ArrayList<>();
        Matcher found = PLACEHOLDER.matcher(template);
        int copied = 0;
        while (found.find()) {
            parts.add(Sql.verbatim(template.substring(copied, found.start())));
            String table = found.group(1);
            parts.add(table != null ? table("ducklake_" + table) : fillings[Integer.parseInt(found.group(2)) - 1]);
            copied = found.end();
        }
        parts.add(Sql.verbatim(template.substring(copied)));
        return Sql.join("", parts);
    }

    /** The query that has a PostgreSQL catalog run this one, which is in PostgreSQL's SQL. */
    public Sql inServer(Sql query) {
        return Sql.of("FROM postgres_query($1, $2)", Sql.literal(database()), Sql.literal(query.text()));
    }

    public Rows query(@CompileTimeConstant String template, Fragment... fillings) {
        return query(sql(template, fillings));
    }

    public Rows query(Sql query) {
        return runner.apply(query);
    }

    /** Whether one of DuckLake's options is true, in any scope. */
    public boolean isOn(String option) {
        return query(OPTION_IS_ON, Sql.literal(alias), Sql.literal(option)).exists();
    }

    /** The snapshot that the connection's open transaction reads, which this fixes, or else the newest. */
    public long snapshotOf(Connection connection) {
        Sql query = Sql.of("SELECT id FROM system.main.ducklake_current_snapshot($1)", Sql.literal(alias));
        return connection.quickQuery(query).getFirst().number(0);
    }

    /** The condition under which a row of the table with this alias belongs to a snapshot. */
    public static Sql liveAt(@CompileTimeConstant String tableAlias, long snapshot) {
        Sql row = Sql.of(tableAlias);
        Sql id = Sql.number(snapshot);
        return Sql.of("$1.begin_snapshot <= $2 AND ($1.end_snapshot IS NULL OR $1.end_snapshot > $2)", row, id);
    }
}
