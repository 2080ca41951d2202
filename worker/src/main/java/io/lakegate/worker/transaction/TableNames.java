package io.lakegate.worker.transaction;

import io.lakegate.worker.commit.ConcurrentCommits;
import io.lakegate.worker.history.ChangeFeed;
import io.lakegate.worker.history.Snapshots;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.gate.TokenAnalysis;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Relation;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;

/** Finds the tables in the translator's SQL, also inside views, so that other rows can be put in their places. */
final class TableNames {
    private static final Set<String> BEFORE_A_TABLE = Set.of("from", "join", "using");
    private static final String STAND_IN = "(SELECT 1)";

    private static final RelationName SUBQUERY = new RelationName("", "select");

    private final SessionConnection engine;
    private final boolean opensViews;
    private final Snapshots snapshots;
    private final Supplier<Catalog> catalog;
    private final Set<Long> viewsUnderWay = new HashSet<>();

    /** @param opensViews whether every view in the SQL has been bound by its name, and so has passed the session's guard */
    TableNames(SessionConnection engine, Snapshots snapshots, BooleanSupplier inTransaction, boolean opensViews) {
        this.opensViews = opensViews;
        this.engine = engine;
        this.snapshots = snapshots;
        catalog = () -> engine.catalog().refresh(inTransaction.getAsBoolean());
    }

    /**
     * Replaces the names of tables, and those of views by their queries where that changes anything.
     *
     * @param replacement is given a relation and, in lower case, the SQL that names it. Of the views it is given only
     *     those whose queries cannot be put in their places
     */
    String replaceTables(String sql, BiFunction<Relation, String, Optional<String>> replacement) {
        String reader = Lexer.fold(sql);
        return replace(
                sql,
                relation -> ownQuery(relation)
                        .map(query -> Optional.of(replaceTables(query, replacement))
                                .filter(text -> !text.equals(query))
                                .map(text -> Sql.of(
                                                "(SELECT * FROM ($1) AS _view ($2))",
                                                Sql.verbatim(text),
                                                Sql.names(relation.columnNames()))
                                        .text()))
                        .orElseGet(() -> replacement.apply(relation, reader)));
    }

    /** Without the names that {@link #replaceTables} can reach. */
    String withoutTables(String sql) {
        return replace(sql, this::standIn);
    }

    /** Whether one of its functions may read a table. */
    boolean callsOut(Analysis analysis) {
        Set<?> macros = analysis.engineCalls().isEmpty()
                ? Set.of()
                : catalog.get().schemas().derive(TableNames.class, Set.class, snapshots::macros);
        return analysis.calls(ChangeFeed.FUNCTIONS)
                || analysis.engineCalls().stream()
                        .anyMatch(name -> ConcurrentCommits.READ_ANYTHING.contains(name)
                                || name.startsWith("ducklake_")
                                || macros.contains(name)
                                || engine.catalog().hasDefined(name));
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
                // The analysis takes the first word of a subquery for a table.
                boolean allowsSubqueries = opensViews && !Lexer.fold(query).contains("\"select\"");
                return rest.reads().keySet().stream().allMatch(name -> allowsSubqueries && name.equals(SUBQUERY))
                        && !callsOut(rest);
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
            boolean isLocal = name.isTemporary()
                    || parts.getFirst().equals(RelationName.DELTA_SCHEMA)
                    || parts.getFirst().equalsIgnoreCase(snapshots.alias());
            Optional<String> query = isLocal
                    ? catalog.get()
                            .relation(List.of(name.schema(), name.name()))
                            .flatMap(replacement)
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
