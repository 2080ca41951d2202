package io.lakegate.worker.transaction;

import io.lakegate.worker.history.Snapshots;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.analysis.Write;
import io.lakegate.worker.sql.gate.TokenAnalysis;
import io.lakegate.worker.sql.lex.MappedSql;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Relation;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Lets statements see their transaction's write set. In the translator's SQL, a table's name is replaced by a subquery
 * that has the changes, and a view's name by its query. Where DuckDB would find such a table by itself, as in a macro,
 * it is given the changes first.
 */
public final class PendingRows {
    private final SessionConnection engine;
    private final WriteBuffer writeBuffer;
    private final Snapshots snapshots;

    private final TableNames names;

    PendingRows(SessionConnection engine, WriteBuffer writeBuffer, Snapshots snapshots) {
        this.engine = engine;
        this.writeBuffer = writeBuffer;
        this.snapshots = snapshots;
        names = new TableNames(engine, snapshots, () -> true, false);
    }

    /** Whether the statement may see any. If so, its SQL must pass {@link #flushUnreachable} and then {@link #layOver}. */
    public boolean concern(Analysis analysis) {
        return writeBuffer.hasRows()
                && (!analysis.complete()
                        || analysis.reads().keySet().stream().anyMatch(name -> isPending(name) || isView(name)));
    }

    private boolean isPending(RelationName name) {
        return writeBuffer.tables().values().stream().anyMatch(changes -> name.mayBe(RelationName.of(changes.table())));
    }

    private boolean isView(RelationName name) {
        return name.in(catalog())
                .anyMatch(relation ->
                        relation.kind() == Relation.Kind.VIEW && relation.origin() != Relation.Origin.SYSTEM);
    }

    private Catalog catalog() {
        return engine.catalog().refresh(true);
    }

    /** Gives DuckDB the changes that {@link #layOver} cannot show to this SQL. */
    public void flushUnreachable(String sql, Analysis analysis) {
        if (analysis.has(Analysis.Trait.TIME_TRAVEL) || engine.snapshot().isPresent()) {
            flushFor(analysis);
        } else if (!analysis.complete() || analysis.reads().keySet().stream().anyMatch(this::isView)) {
            flushFor(TokenAnalysis.of(withQueriesOpened(names.withoutTables(sql)), snapshots.alias())
                    .withoutWrites());
        }
    }

    /** With its text in the place of each {@code query('...')}. */
    private static String withQueriesOpened(String sql) {
        StringBuilder text = new StringBuilder();
        int copied = 0;
        for (TokenCursor in = TokenCursor.of(sql); !in.atEnd(); in.next()) {
            if (in.at("query", "(")
                    && in.peek(2).kind() == Token.Kind.STRING
                    && in.peek(3).is(")")) {
                text.append(sql, copied, in.peek().start())
                        .append('(')
                        .append(in.peek(2).value());
                copied = in.peek(2).end();
            }
        }
        return text.append(sql, copied, sql.length()).toString();
    }

    /** Gives DuckDB the changes of all that a statement may use, for one that it runs as it stands. */
    public void flushFor(Analysis analysis) {
        if (!writeBuffer.hasRows()) {
            return;
        }
        List<RelationName> used = new ArrayList<>(analysis.reads().keySet());
        boolean all = analysis.kind().definesSchema()
                || names.callsOut(analysis)
                || used.stream().anyMatch(this::isView);
        analysis.writes().stream()
                .filter(write -> write.mode() != Write.Mode.APPEND)
                .forEach(write -> used.add(write.relation()));
        writeBuffer.flush(table -> all || used.stream().anyMatch(name -> name.mayBe(RelationName.of(table))));
    }

    /** Returns its argument if there is nothing to change. */
    public MappedSql layOver(MappedSql sql) {
        String text = names.replaceTables(
                sql.text(),
                (table, reader) -> Optional.ofNullable(writeBuffer.tables().get(table.oid()))
                        .map(changes -> changes.rows(reader::contains).text()));
        return LakeRewrites.changed(sql, text);
    }
}
