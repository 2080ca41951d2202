package io.lakegate.worker.commit;

import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A name that a statement of DuckDB's uses, in lower case. It is found from tokens, because DuckDB hands out no syntax
 * tree for a write. In doubt a name is taken for a table, which can only fail a transaction that might have gone on.
 *
 * @param schema empty if the statement does not say
 */
record TableUse(String schema, String name, Way way) {
    enum Way {
        READS,
        APPENDS,
        /** Reads, and may delete or replace rows. */
        DELETES,
        DROPS,
        /** The name is that of a function, which may be a macro. */
        CALLS
    }

    private static final Set<String> BEFORE_TABLE = Set.of(
            "from",
            "join",
            "into",
            "update",
            "table",
            "view",
            "using",
            "truncate",
            "pivot",
            "unpivot",
            "summarize",
            "describe",
            "exists",
            "copy");
    private static final Set<String> AFTER_TABLES =
            Set.of("select", "where", "group", "order", "having", "window", "qualify", "set", "values", "with");
    private static final Set<String> NOISE = Set.of("if", "not", "only", "lateral");

    static Set<TableUse> in(String sql, String alias) {
        Set<TableUse> uses = new HashSet<>();
        Lexer.statements(sql).forEach(source -> collect(source, Lexer.fold(alias), uses));
        return uses;
    }

    private static void collect(Source source, String alias, Set<TableUse> uses) {
        TokenCursor in = new TokenCursor(source);
        Deque<Boolean> outer = new ArrayDeque<>();
        boolean listsTables = false;
        boolean atTable = false;
        Way way = Way.READS;
        while (!in.atEnd()) {
            Token token = in.peek();
            if (in.accept("insert", "into")) {
                atTable = true;
                way = Way.APPENDS;
            } else if (in.accept("drop", "table")) {
                atTable = true;
                way = Way.DROPS;
                in.accept("if", "exists");
            } else if (in.accept("delete", "from")
                    || in.accept("merge", "into")
                    || in.accept("truncate", "table")
                    || in.acceptWord(Set.of("update", "truncate"))) {
                atTable = true;
                way = Way.DELETES;
            } else if (in.acceptWord(BEFORE_TABLE)) {
                atTable = true;
                listsTables |= token.is("from") || token.is("using");
            } else if (in.acceptWord(AFTER_TABLES)) {
                listsTables = atTable = false;
                way = Way.READS;
            } else if (token.isName() && !in.atWord(NOISE)) {
                List<String> name = name(in);
                if (in.at("(") && way == Way.READS) {
                    uses.add(new TableUse("", name.getLast(), Way.CALLS));
                }
                if (atTable) {
                    of(name, alias, way, uses);
                }
                atTable = false;
                way = Way.READS;
            } else if (!in.acceptWord(NOISE)) {
                in.next();
                if (token.nesting() > 0) {
                    outer.push(listsTables);
                    listsTables = atTable;
                } else if (token.nesting() < 0 && !outer.isEmpty()) {
                    listsTables = outer.pop();
                }
                atTable = listsTables && (token.is(",") || token.is("("));
                way = Way.READS;
            }
        }
    }

    private static List<String> name(TokenCursor in) {
        List<String> parts = new ArrayList<>();
        do {
            parts.add(Lexer.fold(in.next().value()));
        } while (in.peek(1).isName() && in.accept("."));
        return parts;
    }

    private static void of(List<String> name, String alias, Way way, Set<TableUse> uses) {
        boolean elsewhere = name.size() == 3 && !name.getFirst().equals(alias);
        boolean hasSchema =
                name.size() == 3 || (name.size() == 2 && !name.getFirst().equals(alias));
        if (!elsewhere) {
            uses.add(new TableUse(hasSchema ? name.get(name.size() - 2) : "", name.getLast(), way));
        } else if (way == Way.READS) {
            // It may be a temporary view, which reads the lake in turn.
            uses.add(new TableUse(name.getFirst(), name.getLast(), way));
        }
    }

    boolean names(String otherSchema, String otherName) {
        return name.equals(otherName) && (schema.isEmpty() || schema.equals(otherSchema));
    }
}
