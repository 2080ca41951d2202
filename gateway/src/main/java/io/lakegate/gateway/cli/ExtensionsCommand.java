package io.lakegate.gateway.cli;

import io.lakegate.config.Installation;
import io.lakegate.gateway.pool.Extensions;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

@Command(
        name = "extensions",
        description = "Installs the DuckDB extensions ahead of time. LAKEGATE_EXTENSIONS says where from: pip, a"
                + " folder, or unset for DuckDB's repository and then pip.")
final class ExtensionsCommand implements Callable<Integer> {
    @Override
    public Integer call() throws Exception {
        Extensions.installAll();
        System.out.printf(
                "The extensions of DuckDB %s are installed under %s%n",
                Installation.DUCKDB_VERSION, Installation.extension("ducklake").getParent());
        return 0;
    }
}
