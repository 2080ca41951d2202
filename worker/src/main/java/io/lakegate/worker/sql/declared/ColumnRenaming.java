package io.lakegate.worker.sql.declared;

import io.lakegate.config.SqlText;
import io.lakegate.worker.sql.lex.Lexer;

import io.lakegate.worker.sql.lex.Token;
import java.util.List;
import java.util.Map;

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
                all(old.columns()),
                index == null
                        ? null
                        : new Constraint.Index(
                                index.method(),
                                all(index.included()),
                                index.options(),
                                index.nullsNotDistinct(),
                                index.comment()),
                reference == null
                        ? null
                        : new Constraint.Reference(
                                reference.key(),
                                reference.positions(),
                                reference.matchFull(),
                                reference.onUpdate(),
                                reference.onDelete(),
                                all(reference.cleared())),
                old.status());
    }

    String name(String old) {
        return names.getOrDefault(old, old);
    }

    private List<String> all(List<String> columns) {
        return columns.stream().map(this::name).toList();
    }

    private Constraint.Part part(Constraint.Part old) {
        return new Constraint.Part(
                expression(old.expression()),
                old.column() == null ? null : name(old.column()),
                old.collation(),
                old.operatorClass(),
                old.descending(),
                old.nullsFirst());
    }

    private String expression(String old) {
        StringBuilder text = new StringBuilder();
        int copied = 0;
        for (Token token : Lexer.statements(old).getFirst().tokens()) {
            if (token.kind() == Token.Kind.QUOTED_NAME && names.containsKey(token.value())) {
                text.append(old, copied, token.start()).append(SqlText.identifier(name(token.value())));
                copied = token.end();
            }
        }
        return text.append(old, copied, old.length()).toString();
    }
}
