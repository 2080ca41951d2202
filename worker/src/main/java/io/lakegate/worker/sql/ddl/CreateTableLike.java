package io.lakegate.worker.sql.ddl;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.sql.builtin.system.TypeText;
import io.lakegate.worker.sql.declared.Privilege;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Definition;
import io.lakegate.worker.sql.syntax.Definition.Name;
import io.lakegate.worker.sql.syntax.Keywords;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** CREATE TABLE with LIKE. Each such clause is spelled out, and the statement then runs as any other. */
record CreateTableLike(DdlContext ddl, QualifiedName target, List<Consumer<DdlContext>> later) {

    static void create(DdlContext ddl, Definition.CreateLike create) {
        QualifiedName target = ddl.nameFor(create.head(), create.head().temporary());
        CreateTableLike likes = new CreateTableLike(ddl, target, new ArrayList<>());
        Source source = ddl.context().source();
        StringBuilder text = new StringBuilder();
        int copied = source.start();
        for (Definition.Like like : create.likes()) {
            int start = source.tokens().get(like.span().from()).start();
            text.append(source.text(), copied, start).append(String.join(", ", likes.elements(like)));
            copied = source.tokens().get(like.span().to() - 1).end();
        }
        ddl.thenDefine(
                Lexer.statement(text.append(source.text(), copied, source.end()).toString()));
        if (ddl.occupant(target).isEmpty() || create.head().orReplace()) {
            likes.later.forEach(ddl::then);
        }
    }

    private List<String> elements(Definition.Like like) {
        Name name = like.table();
        Relation model = ddl.named(name);
        ddl.require(ddl.catalog().rights().on(model), Privilege.SELECT);
        ddl.locks().dependency(model);
        if (!model.kind().isStored() && !model.kind().hasQuery()) {
            throw SqlState.WRONG_OBJECT_TYPE.error("relation \"%s\" is invalid in LIKE clause", model.name());
        }
        Set<String> including = like.including();
        List<String> elements = new ArrayList<>();
        model.columns().forEach(column -> elements.add(column(model, column, including)));
        if (including.contains("identity")) {
            later.add(next -> new OwnedSequences(next).copyIdentities(model, target));
        }
        if (!model.constraints().isEmpty()) {
            later.add(next -> new Constraints(next, next.occupant(target).orElseThrow()).copy(model, including));
        }
        return elements;
    }

    private String column(Relation model, Attribute column, Set<String> including) {
        String name = Keywords.quoteIfNeeded(column.name());
        boolean onlyInDuckDb = column.type().isOpaque() && model.origin() != Relation.Origin.DELTA;
        String text = name + " "
                + (onlyInDuckDb ? ddl.layout(model).column(column.name()).type() : typeName(column));
        if (column.notNull()) {
            text += " NOT NULL";
        }
        if (column.generated()) {
            text += including.contains("generated")
                    ? " GENERATED ALWAYS AS (%s) STORED".formatted(column.defaultText())
                    : "";
        } else if (column.defaultText() != null && including.contains("defaults")) {
            text += " DEFAULT " + column.defaultText();
        }
        if (column.comment() != null && including.contains("comments")) {
            later.add(next -> next.commentOnColumn(target, column.name(), column.comment()));
        }
        return text;
    }

    private String typeName(Attribute column) {
        SqlType type = column.shown();
        boolean ofDomain = column.domain() != 0;
        PgType element = type.element().onWire();
        String name = ddl.catalog()
                .type(ofDomain ? column.domain() : element.oid())
                .map(own -> Keywords.qualified(own.schema(), own.name()))
                .orElseGet(() -> TypeText.format(element));
        return ofDomain ? name : name + "[]".repeat(type.dimensions());
    }
}
