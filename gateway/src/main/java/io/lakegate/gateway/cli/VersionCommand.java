package io.lakegate.gateway.cli;

import io.lakegate.config.Installation;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;

@Command(name = "version", description = "Prints the versions of Lakegate, DuckDB and the DuckLake specification.")
final class VersionCommand implements Runnable, IVersionProvider {
    @Override
    public void run() {
        System.out.println(String.join("\n", getVersion()));
    }

    @Override
    public String[] getVersion() {
        return new String[] {
            "Lakegate " + Installation.LAKEGATE_VERSION,
            "DuckDB " + Installation.DUCKDB_VERSION,
            "DuckLake spec " + Installation.LAKE_SPEC_VERSION
        };
    }
}
