package io.lakegate.worker.sql.ddl;

import io.lakegate.worker.sql.command.StatementHead;
import io.lakegate.worker.sql.ddl.TableRewrites.Replacement;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.query.Context;
import io.lakegate.worker.sql.remedy.ParquetValues;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Layout;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Definition;
import io.lakegate.worker.sql.syntax.DefinitionParser;
import io.lakegate.worker.sql.syntax.Span;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * CREATE TABLE and ALTER TABLE in DuckDB's dialect. They keep DuckDB's meaning, but go round the faults of DuckLake in
 * the same ways as PostgreSQL's statements do.
 */
public final class DuckDbDefinitions {
    private final DdlContext ddl;
    private final Context context;
    private final StatementHead head;
    private final TokenCursor in;
    private final int end;

    public DuckDbDefinitions(DdlContext ddl) {
        this.ddl = ddl;
        context = ddl.context();
        head = StatementHead.of(context.source());
        in = new TokenCursor(context.source());
        in.moveTo(head.end());
        end = context.source().tokens().size() - 1;
    }

    public static boolean concerns(StatementHead head) {
        return head.start() == 0
                && Set.of("create", "alter").contains(head.verb())
                && head.object().equals("table")
                && !head.temporary()
                && !head.target().isEmpty();
    }

    /** False if the statement needs nothing of this. */
    public boolean translate() {
        boolean creates = head.verb().equals("create");
        return creates ? create() : table(ddl).filter(this::alter).isPresent();
    }

    /** DuckDB finds a name in any letter case. */
    private Optional<Relation> table(DdlContext stage) {
        List<String> name = head.target();
        List<String> qualifiers = name.subList(0, name.size() - 1);
        return stage.catalog().relations().stream()
                .map(Relation::name)
                .filter(name.getLast()::equalsIgnoreCase)
                .map(spelling ->
                        Stream.concat(qualifiers.stream(), Stream.of(spelling)).toList())
                .flatMap(spelled -> context.typing().environment().table(spelled).stream())
                .findFirst()
                .filter(found ->
                        found.origin() == Relation.Origin.LAKE && found.kind().isStored());
    }

    private boolean create() {
        boolean lenient =
                context.source().tokens().subList(0, head.end()).stream().anyMatch(token -> token.is("exists"));
        if (lenient && table(ddl).isPresent()) {
            return false;
        }
        in.skipParentheses();
        int columnsEnd = in.index();
        List<Span> layout = DefinitionParser.layout(in);
        Sql start = context.copy(new Span(0, head.end()));
        Span columns = new Span(head.end(), columnsEnd);
        if (in.accept("as")) {
            int from = in.index();
            int to = queryEnd(from);
            Sql query = context.copy(new Span(from, to));
            Sql exact = ParquetValues.ofQuery(ddl.typing(), query, context.withNulls(query));
            ddl.add("$1$2 AS $3$4", start, context.clause(columns), exact, context.clause(new Span(to, end)));
        } else if (columns.isEmpty()) {
            return false;
        } else {
            ddl.add("$1 $2$3", start, exactTypes(columns), context.clause(new Span(in.index(), end)));
        }
        if (!layout.isEmpty()) {
            ddl.then(next -> Partitions.created(next, next.qualify(table(next).orElseThrow()), layout));
        }
        return true;
    }

    /** Before any WITH DATA or WITH NO DATA. */
    private int queryEnd(int from) {
        List<Token> tokens = context.source().tokens();
        int with = tokens.get(end - 2).is("with") ? end - 2 : end - 3;
        return with > from && tokens.get(with).is("with") && tokens.get(end - 1).is("data") ? with : end;
    }

    private Sql exactTypes(Span definitions) {
        return ParquetValues.exactTypes(context.copy(definitions));
    }

    private boolean alter(Relation table) {
        QualifiedName target = ddl.qualify(table);
        Span action = new Span(head.end(), end);
        if (action.isEmpty()) {
            return false;
        }
        if (Partitions.isAction(context.copy(action).text())) {
            Definition.Action other = new Definition.Action.Other(action);
            ddl.then(target, (next, current) -> new Alterations(next, current).alter(other));
            return true;
        }
        boolean adds = in.at("add");
        boolean drops = in.accept("drop");
        if (!drops && retypes(target)) {
            return true;
        }
        Sql words = adds ? exactTypes(action) : context.copy(action);
        if (TableRewrites.touchesNewNested(table, words.text())) {
            TableRewrites.copyLater(ddl, target);
        } else if (!adds && !drops) {
            return false;
        }
        in.accept("column");
        in.accept("if", "exists");
        String column = in.peek().value();
        ddl.then(target, (next, current) -> {
            next.add("ALTER TABLE $1 $2", target, words);
            TableRewrites.afterAdding(next, target, words.text());
            if (adds) {
                TableRewrites.renewInlinedRows(next, target);
            }
            if (drops) {
                Partitions.afterDrop(next, current, column);
                TableRewrites.afterDropping(next, current, column);
            }
        });
        return true;
    }

    private boolean retypes(QualifiedName target) {
        if (!in.accept("alter")) {
            return false;
        }
        in.accept("column");
        String column = in.next().value();
        if (!in.accept("type") && !in.accept("set", "data", "type") && !in.accept("set", "type")) {
            return false;
        }
        int from = in.index();
        boolean computes = in.skipTo(Set.of("using"));
        Span type = new Span(from, in.index());
        Span using = computes ? new Span(in.index() + 1, end) : Span.NONE;
        if (type.isEmpty() || (computes && using.isEmpty())) {
            return false;
        }
        ddl.then(target, (next, current) -> retype(next, current, column, type, using));
        return true;
    }

    /** See {@link TypeChanges}. */
    private void retype(DdlContext stage, Relation table, String parsed, Span typeWords, Span using) {
        Layout layout = stage.layout(table);
        Layout.Column column = layout.columns().stream()
                .filter(each -> Lexer.fold(each.name()).equals(Lexer.fold(parsed)))
                .findFirst()
                .orElseGet(() -> layout.column(table.requireColumn(parsed).name()));
        Sql type = exactTypes(typeWords);
        Sql value = Sql.of("CAST($1 AS $2)", using.isEmpty() ? Sql.name(column.name()) : context.copy(using), type);
        Replacement replacement = new Replacement(type, column.fallback(), Value.of(value, SqlType.OPAQUE));
        QualifiedName target = stage.qualify(table);
        TableRewrites.copy(stage, table, target, Map.of(column.name(), replacement), layout);
        stage.redeclare(
                table, column.name(), was -> was.withType(SqlType.OPAQUE).withDomain(0));
        stage.then(target, (next, changed) -> new Constraints(next, changed).retyped(column.name()));
    }
}
