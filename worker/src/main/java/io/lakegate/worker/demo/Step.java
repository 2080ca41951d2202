package io.lakegate.worker.demo;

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

    List<String> statements(TpchFiles files) {
        return switch (this) {
            case LOAD ->
                Stream.concat(
                                TpchFiles.TABLES.stream().map(table -> create(table, files)),
                                orders(files, "<= 1996").stream())
                        .toList();
            case ORDERS_OF_1997 -> orders(files, "= 1997");
            case ORDERS_OF_1998 -> orders(files, "= 1998");
            case PRICE_RISE ->
                List.of("UPDATE part SET p_retailprice = p_retailprice * 1.1 WHERE p_type LIKE '%BRASS'");
        };
    }

    private static String create(String table, TpchFiles files) {
        boolean growsByYear = table.equals("orders") || table.equals("lineitem");
        return "CREATE TABLE %s AS FROM %s%s".formatted(table, files.scan(table), growsByYear ? " LIMIT 0" : "");
    }

    private static List<String> orders(TpchFiles files, String years) {
        String orders = "FROM %s WHERE year(o_orderdate) %s".formatted(files.scan("orders"), years);
        return List.of(
                "INSERT INTO orders " + orders,
                "INSERT INTO lineitem FROM %s WHERE l_orderkey IN (SELECT o_orderkey %s)"
                        .formatted(files.scan("lineitem"), orders));
    }
}
