package io.lakegate.worker.sql.ddl;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.declared.Generation;
import io.lakegate.worker.sql.declared.RowSecurity;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Rights;
import io.lakegate.worker.sql.types.SqlType;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The columns that have one enum type or domain, and what becomes of them when it changes. */
record TypeUses(DdlContext ddl, Relation type) {
    record Use(Relation relation, Attribute column) {}

    /** Their relations are locked against writers. */
    List<Use> all() {
        List<Use> uses = own().flatMap(relation -> columns(relation).stream().map(column -> new Use(relation, column)))
                .toList();
        uses.forEach(use -> ddl.locks().relation(use.relation(), LockMode.SHARE));
        return uses;
    }

    List<Relation> relations() {
        return all().stream().map(Use::relation).distinct().toList();
    }

    private Stream<Relation> own() {
        return Stream.concat(ddl.catalog().relations().stream(), ddl.catalog().schemas().types().stream())
                .filter(relation -> relation.origin().isWritable());
    }

    /** The record is asked first, so that no view is bound for nothing. */
    private List<Attribute> columns(Relation relation) {
        long oid = type.userType().oid();
        return relation.declared().columns().entrySet().stream()
                .filter(entry -> isOf(entry.getValue(), oid))
                .flatMap(entry -> relation.column(entry.getKey()).stream())
                .toList();
    }

    private static boolean isOf(Declarations.Column column, long oid) {
        return column.domain() == oid
                || (column.type() != null && column.type().element().onWire().oid() == oid);
    }

    /** For a change that looks at every value. Who owns the type may make it, as in PostgreSQL. */
    void requireSeesAllRows() {
        Rights rights = ddl.catalog().rights();
        if (!rights.current().owns(rights.on(type))) {
            relations().forEach(ddl::requireSeesAllRows);
        }
    }

    /** Tables lose the column. Anything else goes whole. */
    void drop(Drops drops, Collection<Relation> doomed) {
        for (Use use : all()) {
            Relation relation = use.relation();
            if (relation.kind() != Relation.Kind.TABLE) {
                drops.dependent(relation, ddl.describe(type));
            } else if (!doomed.contains(relation)) {
                drops.column(relation, use.column().name(), ddl.describe(type));
            }
        }
    }

    void followMove(Relation before) {
        requireUnmentioned(
                own().filter(other -> !other.kind().hasQuery()),
                token -> token.isName() && token.value().equals(before.name()));
        if (!type.userType().domain()) {
            String from = "::" + before.asEnum().sqlName();
            String to = "::" + type.asEnum().sqlName();
            redeclare(text -> text.replace("'" + from, "'" + to));
        }
    }

    /** Rows hold the label, so those that have it are written again. */
    void followLabel(String from, String to) {
        requireSeesAllRows();
        String old = Sql.literal(from).text();
        List<Relation> users = relations();
        requireUnmentioned(
                own().filter(other -> users.contains(other)
                        || other.kind().hasQuery()
                        || !other.access().rows().policies().isEmpty()),
                token -> token.kind() == Token.Kind.STRING && token.value().equals(from));
        for (Use use : all()) {
            String fallback = use.column().defaultText();
            if (fallback != null && use.column().type().isArray() && fallback.contains(from)) {
                throw mentioned(use.relation());
            }
            if (use.relation().kind().isStored()) {
                TableRewrites.requireNoWriters(ddl, use.relation());
                Sql name = Sql.name(use.column().name());
                Sql value = relabelled(name, use.column().type().dimensions(), from, to);
                ddl.add("UPDATE $1 SET $2 = $3 WHERE $2 IS DISTINCT FROM $3", ddl.qualify(use.relation()), name, value);
            }
        }
        redeclare(text -> text.startsWith(old + "::") ? Sql.literal(to).text() + text.substring(old.length()) : text);
    }

    private static Sql relabelled(Sql value, int dimensions, String from, String to) {
        if (dimensions == 0) {
            return Sql.of("CASE $1 WHEN $2 THEN $3 ELSE $1 END", value, Sql.literal(from), Sql.literal(to));
        }
        Sql element = Sql.of("_label$1", Sql.number(dimensions));
        Sql inner = relabelled(element, dimensions - 1, from, to);
        return Sql.of("list_transform($1, lambda $2: $3)", value, element, inner);
    }

    private void redeclare(UnaryOperator<String> changeDefault) {
        for (Relation relation : relations()) {
            Declarations declared = ddl.declarations(relation);
            for (Attribute column : columns(relation)) {
                SqlType renamed = type.asEnum().withDimensions(column.type().dimensions());
                String old = declared.column(column.name()).defaultText();
                String text = old == null ? null : changeDefault.apply(old);
                declared = declared.changing(
                        column.name(), was -> was.withType(renamed).withDefault(text));
            }
            ddl.keep(relation, declared);
        }
    }

    /** Expressions are kept as text, where a label cannot be told from any other string, nor a type from any other name. */
    private void requireUnmentioned(Stream<Relation> relations, Predicate<Token> mention) {
        relations.forEach(relation -> {
            boolean mentions = expressions(relation.declared()).anyMatch(text -> {
                List<Token> tokens = Lexer.statement(text).tokens();
                return IntStream.range(1, tokens.size())
                        .anyMatch(i -> mention.test(tokens.get(i))
                                && (!tokens.get(i).isName()
                                        || Stream.of("::", ".", "as").anyMatch(tokens.get(i - 1)::is)));
            });
            if (mentions) {
                throw mentioned(relation);
            }
        });
    }

    private static Stream<String> expressions(Declarations declared) {
        return Stream.of(
                        Stream.ofNullable(declared.query()),
                        declared.constraints().stream().flatMap(each -> Stream.ofNullable(each.condition())),
                        declared.constraints().stream().flatMap(each -> each.expressions().stream()),
                        declared.generations().values().stream().map(Generation::expression),
                        declared.access().rows().policies().stream()
                                .flatMap(RowSecurity.Policy::conditions)
                                .map(RowSecurity.Condition::text))
                .flatMap(texts -> texts)
                .map(text -> "(" + text + "\n)");
    }

    private SqlException mentioned(Relation relation) {
        return SqlState.FEATURE_NOT_SUPPORTED
                .error(
                        "cannot change %s because an expression of %s has the old name",
                        ddl.describe(type), ddl.describe(relation))
                .withHint("Drop that view, constraint, policy or default first, and make it again afterwards.");
    }
}
