package io.lakegate.worker.catalog;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.ErrorKind;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.schema.Namespace;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * What a session's DDL says of a relation that the lake's metadata does not show: a temporary one, or one that the
 * transaction has made or changed. Its columns are asked of DuckDB.
 *
 * @param viewSql null for a table
 * @param comments by a column's name in lower case, and the relation's own under the empty name
 * @param changes see {@link Relation#changes}
 */
record SessionRelation(
        long oid, String name, @Nullable String viewSql, Map<String, String> comments, List<String> changes) {
    private static final AtomicLong NUMBERS = new AtomicLong();

    static long newOid() {
        return Oids.ofSession(NUMBERS.getAndIncrement());
    }

    static SessionRelation of(Relation committed) {
        Map<String, String> comments = new HashMap<>();
        put(comments, "", committed.comment());
        if (committed.kind().isStored()) {
            committed.columns().forEach(column -> put(comments, column.name(), column.comment()));
        }
        String viewSql =
                committed.kind().isStored() ? null : committed.content().get().engineSql();
        return new SessionRelation(committed.oid(), committed.name(), viewSql, comments, List.of());
    }

    /** After ALTER or COMMENT. */
    SessionRelation after(ExecutedDdl change) {
        Map<String, String> changed = new HashMap<>(comments);
        TokenCursor in = change.rest();
        List<String> longer = new ArrayList<>(changes);
        longer.add(change.source()
                .text()
                .substring(in.peek().start(), change.source().end()));
        String newName = name;
        if (change.is("comment")) {
            put(changed, change.head().object().equals("column") ? change.column() : "", change.comment());
        } else if (in.accept("rename", "to")) {
            newName = in.next().value();
        } else if (in.accept("rename")) {
            in.accept("column");
            put(changed, in.peek(2).value(), changed.remove(Lexer.fold(in.peek().value())));
        } else if (in.accept("drop")) {
            in.accept("column");
            in.accept("if", "exists");
            put(changed, in.peek().value(), null);
        }
        return new SessionRelation(oid, newName, viewSql, changed, longer);
    }

    private static void put(Map<String, String> comments, String column, @Nullable String comment) {
        comments.compute(Lexer.fold(column), (_, _) -> comment);
    }

    /** @param engineName how DuckDB names it */
    Relation toRelation(Connection connection, Sql engineName, Namespace namespace, Declarations declared) {
        Relation.Content content = RelationContents.of(columns(connection, engineName), viewSql, declared);
        return new Relation(
                oid,
                namespace.oid(),
                namespace.name(),
                name,
                Relation.Kind.of(viewSql != null, declared),
                namespace.oid() == Oids.TEMPORARY_SCHEMA ? Relation.Origin.TEMPORARY : Relation.Origin.LAKE,
                comments.get(""),
                new Relation.Drafted(content, changes));
    }

    private List<StoredColumn> columns(Connection connection, Sql engineName) {
        if (viewSql != null) {
            return viewColumns(connection, engineName);
        }
        List<StoredColumn> described = StoredColumn.described(connection, engineName);
        Rows details = connection.query("SELECT \"null\", \"default\" FROM (DESCRIBE $1)", engineName);
        List<StoredColumn> columns = new ArrayList<>();
        for (StoredColumn column : described) {
            Row detail = details.get(columns.size());
            boolean notNull = detail.text(0).equals("NO");
            String comment = comments.get(Lexer.fold(column.name()));
            columns.add(new StoredColumn(
                    column.number(), column.name(), column.type(), notNull, detail.textOrNull(1), comment));
        }
        return columns;
    }

    /** A view may have lost what it reads, or that may have been replaced by something that the gate refuses. */
    private static List<StoredColumn> viewColumns(Connection connection, Sql engineName) {
        try {
            return StoredColumn.described(connection, engineName);
        } catch (EngineException e) {
            e.rethrowUnless(ErrorKind.CATALOG, ErrorKind.BINDER);
            return List.of();
        } catch (SqlException refused) {
            return List.of();
        }
    }
}
