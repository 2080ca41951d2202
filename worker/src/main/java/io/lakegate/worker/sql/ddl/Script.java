package io.lakegate.worker.sql.ddl;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The statements of DuckDB's that one of the client's comes to. They run in order, in one transaction.
 *
 * @param statements none if there is nothing to do. Only the first may have parameters
 * @param counts false if CREATE TABLE AS runs no query, so that its tag has no count
 * @param stages each is translated only once all before it has run, and so sees the catalog as that left it
 */
public record Script(List<Sql> statements, List<SqlException> notices, boolean counts, List<Supplier<Script>> stages) {
    public static Script of(Sql statement) {
        return new Script(List.of(statement), List.of(), true, List.of());
    }

    public Script withoutFirst() {
        return new Script(statements.subList(1, statements.size()), notices, counts, stages);
    }

    /** Gives each statement of this script and of its stages to the engine, and returns all their notices. */
    public List<SqlException> run(Consumer<Sql> engine) {
        statements.forEach(engine);
        List<SqlException> all = new ArrayList<>(notices);
        stages.forEach(stage -> all.addAll(stage.get().run(engine)));
        return all;
    }
}
