package io.lakegate.worker.transaction;

import io.lakegate.worker.commit.ConcurrentCommits;
import io.lakegate.worker.history.ChangeFeed;
import io.lakegate.worker.history.Snapshots;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.analysis.Write;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.gate.TokenAnalysis;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.MappedSql;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Schemas;
import io.lakegate.worker.staging.TableChanges;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Lets statements see their transaction's write set. In the translator's SQL, a table's name is replaced by a subquery
 * that has the changes, and a view's name by its query. Where DuckDB would find such a table by itself, as in a macro,
 * it is given the changes first.
 */
public final class PendingRows {
    private static final Set<String> BEFORE_A_TABLE = Set.of("from", "join", "using");

    private static final String STAND_IN = "(SELECT 1)";

    private final SessionConnection engine;
    private final WriteBuffer writeBuffer;
    private final Snapshots snapshots;

    private final Set<Long> viewsUnderWay = new HashSet<>();
    private @Nullable Schemas macrosOf;
    private Set<String> macros = Set.of();

    PendingRows(SessionConnection engine, WriteBuffer writeBuffer, Snapshots snapshots) {
        this.engine = engine;
        this.writeBuffer = writeBuffer;
        this.snapshots = snapshots;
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
            flushFor(TokenAnalysis.of(withQueriesOpened(replace(sql, this::standIn)), snapshots.alias())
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
        List<RelationName> names = new ArrayList<>(analysis.reads().keySet());
        boolean all = analysis.kind().definesSchema()
                || callsOut(analysis)
                || names.stream().anyMatch(this::isView);
        analysis.writes().stream()
                .filter(write -> write.mode() != Write.Mode.APPEND)
                .forEach(write -> names.add(write.relation()));
        writeBuffer.flush(table -> all || names.stream().anyMatch(name -> name.mayBe(RelationName.of(table))));
    }

    /** Whether one of its functions may read a table. */
    @SuppressWarnings("ReferenceEquality") // Each state of the schemas is one object.
    private boolean callsOut(Analysis analysis) {
        if (!analysis.engineCalls().isEmpty() && macrosOf != catalog().schemas()) {
            macros = snapshots.macros();
            macrosOf = catalog().schemas();
        }
        return analysis.calls(ChangeFeed.FUNCTIONS)
                || analysis.engineCalls().stream()
                        .anyMatch(name -> ConcurrentCommits.READ_ANYTHING.contains(name)
                                || name.startsWith("ducklake_")
                                || macros.contains(name)
                                || engine.catalog().hasDefined(name));
    }

    /** Returns its argument if there is nothing to change. */
    public MappedSql layOver(MappedSql sql) {
        String text = replace(sql.text(), relation -> overlaid(relation, Lexer.fold(sql.text())));
        return LakeRewrites.changed(sql, text);
    }

    private Optional<String> overlaid(Relation relation, String reader) {
        TableChanges changes = writeBuffer.tables().get(relation.oid());
        if (changes != null) {
            return Optional.of(changes.rows(reader::contains).text());
        }
        return ownQuery(relation)
                .flatMap(query -> Optional.of(replace(query, under -> overlaid(under, Lexer.fold(query))))
                        .filter(text -> !text.equals(query)))
                .map(query -> Sql.of(
                                "(SELECT * FROM ($1) AS _view ($2))",
                                Sql.verbatim(query),
                                Sql.names(relation.columnNames()))
                        .text());
    }

    private Optional<String> standIn(Relation relation) {
        return relation.kind() != Relation.Kind.VIEW || ownQuery(relation).isPresent()
                ? Optional.of(STAND_IN)
                : Optional.empty();
    }

    /** Of a view that names all that it reads in full, and so means the same wherever its query stands. */
    private Optional<String> ownQuery(Relation view) {
        if (view.kind() != Relation.Kind.VIEW || !viewsUnderWay.add(view.oid())) {
            return Optional.empty();
        }
        try {
            return Optional.ofNullable(view.content().get().engineSql()).filter(query -> {
                Analysis rest = TokenAnalysis.ofBody(replace(query, this::standIn), snapshots.alias());
                return rest.reads().isEmpty() && !callsOut(rest);
            });
        } finally {
            viewsUnderWay.remove(view.oid());
        }
    }

    /** Replaces the names of three parts that stand where a table can. */
    private String replace(String sql, Function<Relation, Optional<String>> replacement) {
        StringBuilder text = new StringBuilder();
        int copied = 0;
        for (TokenCursor in = TokenCursor.of(sql); !in.atEnd(); ) {
            Token before = in.next();
            boolean isDeleted = before.is("delete") && in.accept("from");
            if (isDeleted || !(before.isWord(BEFORE_A_TABLE) || before.is(",") || before.is("(")) || !isFullName(in)) {
                continue;
            }
            int start = in.peek().start();
            List<String> parts = in.qualifiedName();
            RelationName name = RelationName.of(parts, snapshots.alias());
            boolean isLocal = name.isTemporary() || parts.getFirst().equalsIgnoreCase(snapshots.alias());
            Optional<String> query = isLocal
                    ? catalog().relation(List.of(name.schema(), name.name())).flatMap(replacement)
                    : Optional.empty();
            if (query.isPresent()) {
                text.append(sql, copied, start).append(query.get());
                if (!in.at("as")) {
                    text.append(" AS ").append(Sql.name(name.name()).text());
                }
                copied = in.previous().end();
            }
        }
        return text.append(sql, copied, sql.length()).toString();
    }

    private static boolean isFullName(TokenCursor in) {
        return in.peek().isName()
                && in.peek(1).is(".")
                && in.peek(2).isName()
                && in.peek(3).is(".")
                && in.peek(4).isName()
                && !in.peek(5).is(".")
                && !in.peek(5).is("(");
    }
}
