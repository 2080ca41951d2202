package io.lakegate.worker.sql.syntax;

import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds where a statement names a relation without its schema. The names of common tables do not count. */
public final class TableMentions {
    private final List<From.Table> found = new ArrayList<>();

    private TableMentions() {}

    /** In the order of the text. */
    public static List<From.Table> unqualified(Statement statement) {
        TableMentions mentions = new TableMentions();
        mentions.visit(statement, Set.of());
        return mentions.found.stream()
                .distinct()
                .sorted(Comparator.comparingInt(From.Table::at))
                .toList();
    }

    private void visit(@Nullable Object node, Set<String> common) {
        switch (node) {
            case From.Table table -> {
                if (table.name().size() == 1 && !common.contains(table.name().getFirst())) {
                    found.add(table);
                }
            }
            case Query query -> visit(List.of(query.body(), query.order(), query.limit()), with(query.with(), common));
            case List<?> nodes -> nodes.forEach(each -> visit(each, common));
            case Record parts -> visitParts(parts, common);
            case null, default -> {}
        }
    }

    /** Returns the names that the query's body sees. */
    private Set<String> with(Query.With with, Set<String> outer) {
        Set<String> common = new HashSet<>(outer);
        if (with.recursive()) {
            with.tables().forEach(table -> common.add(table.name()));
        }
        for (Query.CommonTable table : with.tables()) {
            visit(table.body(), common);
            common.add(table.name());
        }
        return common;
    }

    /** Any kind of expression may hold a subquery, so none is listed here. */
    private void visitParts(Record node, Set<String> common) {
        for (RecordComponent part : node.getClass().getRecordComponents()) {
            try {
                visit(part.getAccessor().invoke(node), common);
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("cannot read " + part, e);
            }
        }
    }
}
