package io.lakegate.worker.demo;

import static io.lakegate.worker.sql.fragment.Sql.literal;

import io.lakegate.config.Installation;
import io.lakegate.config.LakeStatements;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Database;
import io.lakegate.worker.sql.fragment.Sql;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** TPC-H's tables as Parquet files. A DuckDB of its own makes them, so that no session ever sees the generator. */
record TpchFiles(Path folder) {
    static final String SCALE = "0.01";
    static final List<String> TABLES =
            List.of("region", "nation", "supplier", "part", "partsupp", "customer", "orders", "lineitem");

    static TpchFiles generate(Path folder) {
        TpchFiles files = new TpchFiles(folder);
        Map<String, String> settings = Map.of(
                "extension_directory", Installation.extensionDirectory().toString(),
                "autoinstall_known_extensions", "false",
                "allow_community_extensions", "false",
                "threads", "1");
        try (Database database = Database.open(settings);
                Connection connection = database.connect()) {
            Path generator = Installation.extension(LakeStatements.DEMO_EXTENSION);
            connection.execute("LOAD $1", literal(generator.toString()));
            connection.execute("CALL dbgen(sf = " + SCALE + ")");
            TABLES.forEach(table -> connection.execute("COPY $1 TO $2", Sql.name(table), files.file(table)));
        }
        return files;
    }

    /** What follows FROM in a query of this table. */
    Sql scan(String table) {
        return Sql.of("read_parquet($1, hive_partitioning = false)", file(table));
    }

    private Sql file(String table) {
        return literal(folder.resolve(table + ".parquet").toString());
    }
}
