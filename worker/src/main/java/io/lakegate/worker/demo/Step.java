package io.lakegate.worker.demo;

import com.google.errorprone.annotations.CompileTimeConstant;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.List;
import java.util.stream.Stream;

/** The demo's commits, in order. Their statements name tables without a schema. */
enum Step {
    LOAD("the tables, with orders up to 1996"),
    ORDERS_OF_1997("the orders of 1997"),
    ORDERS_OF_1998("the orders of 1998"),
    PRICE_RISE("brass parts cost 10% more");

    /** The tables that any step after the first changes. */
    static final List<String> CHANGED_TABLES = List.of("orders", "lineitem", "part");

    private final String description;

    Step(String description) {
        this.description = description;
    }

    int number() {
        return List.of(values()).indexOf(this) + 1;
    }

    String description() {
        return description;
    }

    String commitMessage(String schema) {
        return "demo in %s: %s".formatted(schema, description);
    }

    List<Sql> statements(TpchFiles files) {
        return switch (this) {
            case LOAD ->
                Stream.concat(
                                TpchFiles.TABLES.stream().map(table -> create(table, files)),
                                orders(files, "<= 1996").stream())
                        .toList();
            case ORDERS_OF_1997 -> orders(files, "= 1997");
            case ORDERS_OF_1998 -> orders(files, "= 1998");
            case PRICE_RISE ->
                List.of(Sql.of("UPDATE part SET p_retailprice = p_retailprice * 1.1 WHERE p_type LIKE '%BRASS'"));
        };
    }

    private static Sql create(String table, TpchFiles files) {
        boolean growsByYear = table.equals("orders") || table.equals("lineitem");
        Sql limit = growsByYear ? Sql.of(" LIMIT 0") : Sql.empty();
        return Sql.of("CREATE TABLE $1 AS FROM $2$3", Sql.name(table), files.scan(table), limit);
    }

    private static List<Sql> orders(TpchFiles files, @CompileTimeConstant String years) {
        Sql orders = Sql.of("FROM $1 WHERE year(o_orderdate) $2", files.scan("orders"), Sql.of(years));
        Sql items = Sql.of("FROM $1 WHERE l_orderkey IN (SELECT o_orderkey $2)", files.scan("lineitem"), orders);
        return List.of(Sql.of("INSERT INTO orders $1", orders), Sql.of("INSERT INTO lineitem $1", items));
    }
}
