package io.lakegate.worker.catalog;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.sql.command.StatementHead;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Lazy;
import io.lakegate.worker.sql.schema.Relation;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Joins what DuckDB has of a relation with what its client declared. */
public final class RelationContents {
    private static final Set<String> AFTER_FROM =
            Set.of("select", "where", "group", "having", "window", "qualify", "order", "limit");

    private RelationContents() {}

    static Relation.Content of(List<StoredColumn> stored, @Nullable String viewSql, Declarations recorded) {
        Declarations declared = viewSql == null ? withoutDropped(recorded, stored) : recorded;
        List<Attribute> columns =
                stored.stream().map(column -> column.with(declared)).toList();
        if (viewSql == null && !declared.traits().materialized()) {
            return new Relation.Content(columns, null, List.of(), declared);
        }
        List<List<String>> reads =
                viewSql != null && declared.query() == null && declared.uses().isEmpty()
                        ? reads(viewSql)
                        : declared.uses().stream()
                                .map(used -> List.of(used.schema(), used.name()))
                                .toList();
        return new Relation.Content(columns, viewSql, reads, declared);
    }

    /** A plain DuckDB may have dropped a column, and with it go its constraints. */
    private static Declarations withoutDropped(Declarations declared, List<StoredColumn> stored) {
        if (declared.constraints().isEmpty()) {
            return declared;
        }
        Set<String> present = stored.stream().map(StoredColumn::name).collect(Collectors.toSet());
        return declared.withConstraints(declared.constraints().stream()
                .filter(constraint -> present.containsAll(constraint.columns()))
                .toList());
    }

    /** Binds the view only if its columns are asked for. Each DROP ... CASCADE asks all views what they read. */
    static Relation.Content ofView(Supplier<List<StoredColumn>> stored, String viewSql, Declarations declared) {
        Lazy<List<Attribute>> bound =
                new Lazy<>(() -> of(stored.get(), null, declared).columns());
        List<Attribute> columns = new AbstractList<>() {
            @Override
            public Attribute get(int index) {
                return bound.get().get(index);
            }

            @Override
            public int size() {
                return bound.get().size();
            }
        };
        Relation.Content rest = of(List.of(), viewSql, declared);
        return new Relation.Content(columns, viewSql, rest.reads(), declared);
    }

    /**
     * The tables that a view names, for one that another engine has made and that so has no record. The analysis of its
     * tokens would not do: that reports too much when in doubt, and DROP ... CASCADE would then drop the view.
     */
    private static List<List<String>> reads(String query) {
        List<List<String>> names = new ArrayList<>();
        for (Source source : statements(query)) {
            TokenCursor in = new TokenCursor(source);
            BitSet inFrom = new BitSet();
            int depth = 0;
            boolean startsItem = false;
            while (!in.atEnd()) {
                boolean opensFrom =
                        in.at("from") && (in.index() == 0 || !in.previous().is("distinct"));
                if (opensFrom || in.atWord(AFTER_FROM)) {
                    inFrom.set(depth, opensFrom);
                }
                Token token = in.next();
                startsItem = opensFrom
                        || token.is("join")
                        || (token.is(",") ? inFrom.get(depth) : startsItem && token.is("("));
                depth = Math.max(0, depth + token.nesting());
                if (token.nesting() > 0) {
                    inFrom.clear(depth);
                }
                if (startsItem && in.peek().isName() && !in.at("select") && !in.at("from")) {
                    List<String> name = StatementHead.name(in);
                    startsItem = false;
                    if (!in.at("(")) {
                        names.add(name);
                    }
                }
            }
        }
        return names;
    }

    /** None for text that cannot be read, which another engine may have stored. */
    public static List<Source> statements(String query) {
        try {
            return Lexer.statements(query);
        } catch (SqlException e) {
            return List.of();
        }
    }
}
