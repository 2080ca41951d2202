package io.lakegate.worker.access;

import com.google.errorprone.annotations.CompileTimeConstant;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.gate.SandboxRules;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.schema.Lazy;
import java.io.File;
import java.util.Set;
import java.util.stream.Collectors;

/** Answers the gate's questions about this worker's files and its DuckDB. */
public final class WorkerSurroundings implements SandboxRules.Surroundings {
    private final Lake lake;
    private final Lazy<Set<String>> tableFunctions = new Lazy<>(() -> list("function_type LIKE 'table%'"));
    private final Lazy<Set<String>> functions = new Lazy<>(() -> list("function_type <> 'pragma'"));

    public WorkerSurroundings(Lake lake) {
        this.lake = lake;
    }

    private Set<String> list(@CompileTimeConstant String condition) {
        Sql query = Sql.of(
                "SELECT DISTINCT function_name FROM system.main.duckdb_functions() WHERE database_name = 'system' AND $1",
                Sql.of(condition));
        return lake.metadata().query(query).texts().stream().map(Lexer::fold).collect(Collectors.toUnmodifiableSet());
    }

    @Override
    public boolean isEncrypted() {
        return lake.isEncrypted();
    }

    @Override
    public void requireReadable(String path) {
        new FileAccess(lake).requireMatchesReadable(path, false);
    }

    @Override
    public void requireAddable(String path) {
        new FileAccess(lake).requireMatchesReadable(path, true);
    }

    @Override
    public boolean mayBeFile(String name) {
        return FileAccess.WILDCARD.matcher(name).find() || new File(name).exists();
    }

    @Override
    public Set<String> tableFunctions() {
        return tableFunctions.get();
    }

    @Override
    public Set<String> functions() {
        return functions.get();
    }
}
