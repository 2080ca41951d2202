package io.lakegate.worker.history;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.Write;
import io.lakegate.worker.sql.command.StatementHead;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import java.util.HashSet;
import java.util.Set;

/**
 * The tables that a transaction has changed. DuckLake lays such changes over every snapshot that the transaction reads,
 * so the past of those tables would come out wrong, and reading it is refused.
 */
public final class UncommittedTables {
    private final Snapshots snapshots;

    /** Bare names in lower case. To take one table for another only refuses too much. */
    private final Set<String> names = new HashSet<>();

    private boolean any;

    public UncommittedTables(Snapshots snapshots) {
        this.snapshots = snapshots;
    }

    public void add(Analysis analysis) {
        for (Write write : analysis.writes()) {
            if (!write.relation().isTemporary()) {
                names.add(Lexer.fold(write.relation().name()));
                // An ALTER may give the table another's name.
                any |= write.mode() == Write.Mode.ADD_FILES
                        || (write.mode() == Write.Mode.ALTER && analysis.kind() != StatementKind.COMMENT);
            }
        }
    }

    public boolean isEmpty() {
        return !any && names.isEmpty();
    }

    public void clear() {
        names.clear();
        any = false;
    }

    /** Checks the tables that have an AT clause. */
    public void requireUntouched(String sql, Connection connection) {
        Source source = Lexer.statement(sql);
        QueryForm.of(source, StatementHead.of(source)).ifPresent(query -> {
            References found = References.in(query, connection).orElseThrow(() -> refusal("a table"));
            Set<String> views = snapshots.viewsEver();
            for (References.Table table : found.tables()) {
                String name = Lexer.fold(table.name());
                if (table.hasOwnPoint() && (any || names.contains(name) || views.contains(name))) {
                    throw refusal("\"" + table.name() + "\"");
                }
            }
        });
    }

    private static SqlException refusal(String what) {
        return SqlState.ACTIVE_SQL_TRANSACTION
                .error("cannot read the past of %s in a transaction that may have changed it", what)
                .withHint("Commit first, copy the old rows to a temporary table before the change, or use"
                        + " lakegate.restore_table.");
    }
}
