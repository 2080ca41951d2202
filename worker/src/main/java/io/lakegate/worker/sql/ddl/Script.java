package io.lakegate.worker.sql.ddl;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * What else a definition needs, in the same transaction.
 *
 * @param after statements with no parameters
 * @param counts false if CREATE TABLE AS runs no query, so that its tag has no count
 * @param stages each is translated only once all before it has run, and so sees the catalog as that left it
 */
public record Script(List<Sql> after, List<SqlException> notices, boolean counts, List<Supplier<Script>> stages) {
    public static final Script NONE = new Script(List.of(), List.of(), true, List.of());

    /** Gives each statement of this script and of its stages to the engine, and returns all their notices. */
    public List<SqlException> run(Consumer<Sql> engine) {
        after.forEach(engine);
        List<SqlException> all = new ArrayList<>(notices);
        stages.forEach(stage -> all.addAll(stage.get().run(engine)));
        return all;
    }
}
