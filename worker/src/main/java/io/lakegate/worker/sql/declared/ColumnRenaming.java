package io.lakegate.worker.sql.declared;

import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Token;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Carries constraints over to new names of their columns. */
record ColumnRenaming(Map<String, String> names) {
    Constraint apply(Constraint old) {
        if (old.columns().stream().noneMatch(names::containsKey)) {
            return old;
        }
        Constraint.Index index = old.index();
        Constraint.Reference reference = old.reference();
        return new Constraint(
                old.oid(),
                old.name(),
                old.kind(),
                old.parts().stream().map(this::part).toList(),
                old.condition() == null ? null : expression(old.condition()),
                old.shown() == null ? null : shown(old.shown()),
                all(old.columns()),
                index == null ? null : index.including(all(index.included())),
                reference == null ? null : reference.with(reference.key(), all(reference.cleared())),
                old.status());
    }

    /** In a subquery, only a translation can tell whose column a name is. */
    RowSecurity.Condition apply(RowSecurity.Condition old) {
        return old.subqueries()
                ? old
                : new RowSecurity.Condition(
                        expression(old.text()), shown(old.shown()), all(old.columns()), false, List.of());
    }

    String name(String old) {
        return names.getOrDefault(old, old);
    }

    private List<String> all(List<String> columns) {
        return columns.stream().map(this::name).toList();
    }

    private Constraint.Part part(Constraint.Part old) {
        Constraint.Computed was = old.computed();
        Constraint.Computed computed =
                was == null ? null : new Constraint.Computed(was.type(), shown(was.shown()), was.call());
        String column = old.column() == null ? null : name(old.column());
        return new Constraint.Part(expression(old.expression()), column, old.label(), computed, old.order());
    }

    private Constraint.Shown shown(Constraint.Shown old) {
        return new Constraint.Shown(expression(old.plain()), expression(old.pretty()));
    }

    private String expression(String old) {
        return respelled(old, column -> Sql.name(name(column)).text());
    }

    /** A name in quotes is a column's, unless its neighbours make it a type's, a collation's or a function's. */
    static String respelled(String expression, UnaryOperator<String> spelling) {
        List<Token> tokens = Lexer.statement(expression).tokens();
        StringBuilder text = new StringBuilder();
        int copied = 0;
        for (int i = 0; i < tokens.size(); i++) {
            Token token = tokens.get(i);
            if (token.kind() == Token.Kind.QUOTED_NAME
                    && !tokens.get(i + 1).is("(")
                    && (i == 0 || Stream.of("::", "as", "collate", ".").noneMatch(tokens.get(i - 1)::is))) {
                text.append(expression, copied, token.start()).append(spelling.apply(token.value()));
                copied = token.end();
            }
        }
        return text.append(expression, copied, expression.length()).toString();
    }

    Declarations.Column apply(Declarations.Column column) {
        Generation old = column.generation();
        return old == null
                ? column
                : column.withGeneration(
                        new Generation(expression(old.expression()), shown(old.shown()), all(old.columns())));
    }
}
