package io.lakegate.worker.sql.schema;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.message.Column;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.sql.declared.Access;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.declared.UserType;
import io.lakegate.worker.sql.syntax.Keywords;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A table, view, materialized view, sequence or index.
 *
 * @param namespace the OID of its schema
 * @param schema the name of its schema
 * @param content asked for only when needed, because a view must be bound to find it. Any thread may ask
 */
public record Relation(
        long oid,
        long namespace,
        String schema,
        String name,
        Kind kind,
        Origin origin,
        @Nullable String comment,
        Supplier<Content> content) {
    /** The system's relations that PostgreSQL keeps from ordinary users. */
    static final Set<String> SECRET_CATALOGS = Set.of("pg_authid", "pg_shadow", "pg_statistic", "pg_user_mapping");

    public enum Kind {
        TABLE("r"),
        VIEW("v"),
        MATERIALIZED_VIEW("m"),
        INDEX("i"),
        SEQUENCE("S"),
        /** An enum type or a domain. It has a name among the relations, but no query finds it there. */
        TYPE("c");

        private final String letter;

        Kind(String letter) {
            this.letter = letter;
        }

        /** What a table or view of DuckDB's stands for. */
        public static Kind of(boolean isView, Declarations declared) {
            if (declared.sequence() != null) {
                return SEQUENCE;
            }
            if (declared.userType() != null) {
                return TYPE;
            }
            if (isView) {
                return VIEW;
            }
            return declared.traits().materialized() ? MATERIALIZED_VIEW : TABLE;
        }

        /** As messages call it. */
        public String noun() {
            return name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }

        /** Whether it keeps rows, and so may have indexes. */
        public boolean isStored() {
            return this == TABLE || this == MATERIALIZED_VIEW;
        }

        public boolean hasRowType() {
            return this != INDEX && this != SEQUENCE;
        }

        public boolean hasQuery() {
            return this == VIEW || this == MATERIALIZED_VIEW;
        }

        /** Its {@code relkind}. */
        public String letter() {
            return letter;
        }
    }

    public enum Origin {
        SYSTEM,
        LAKE,
        TEMPORARY,
        DELTA;

        /** Whether clients can create and change such relations. */
        public boolean isWritable() {
            return this == LAKE || this == TEMPORARY;
        }
    }

    /**
     * @param columns none for a view or Delta table that cannot be read now
     * @param engineSql a view's query, as DuckDB holds it
     * @param reads the names in the view's FROM clauses, each of one to three parts
     * @param declared its record, less what a plain DuckDB has outdated
     */
    public record Content(
            List<Attribute> columns, @Nullable String engineSql, List<List<String>> reads, Declarations declared) {
        public Content(List<Attribute> columns, @Nullable String engineSql, List<List<String>> reads) {
            this(columns, engineSql, reads, Declarations.NONE);
        }

        /** The query as the client wrote it if that is remembered, and otherwise as DuckDB holds it. */
        public @Nullable String viewSql() {
            return declared.query() != null ? declared.query() : engineSql;
        }
    }

    public Declarations declared() {
        return origin.isWritable() ? content.get().declared() : Declarations.NONE;
    }

    /** The content of a view, whose owner and grants can be told without binding it. */
    public record Unbound(Supplier<Content> content, Supplier<Declarations> declared) implements Supplier<Content> {
        @Override
        public Content get() {
            return content.get();
        }
    }

    /** As of its own snapshot. {@link Rights} has what holds today. */
    public Access access() {
        if (kind == Kind.INDEX) {
            return Access.NONE;
        }
        return (content instanceof Unbound view ? view.declared().get() : declared()).access();
    }

    /** Only for the kind {@link Kind#TYPE}. */
    public UserType userType() {
        return Objects.requireNonNull(declared().userType());
    }

    /** The enum type that it is. Its name is the one that the default search path needs. */
    public SqlType asEnum() {
        String prefix = schema.equals("public") ? "" : Keywords.quoteIfNeeded(schema) + ".";
        return SqlType.of(new PgType.Enumeration((int) userType().oid(), prefix + Keywords.quoteIfNeeded(name)));
    }

    /** With its indexes, in the order of their creation. */
    public List<Constraint> constraints() {
        return kind.isStored() ? declared().constraints() : List.of();
    }

    /** The content of a relation that the session's own DDL has made or touched. */
    public record Drafted(Content get, List<String> changes) implements Supplier<Content> {}

    /** What followed its name in each ALTER and COMMENT that DuckDB has run on it in this transaction. */
    public List<String> changes() {
        return content instanceof Drafted drafted ? drafted.changes() : List.of();
    }

    public List<Attribute> columns() {
        return content.get().columns();
    }

    /** Its columns as a query sees them. */
    public List<SqlType.Field> fields() {
        return columns().stream()
                .map(column -> new SqlType.Field(column.name(), column.type(), new Column.Origin(oid, column.number())))
                .toList();
    }

    public Optional<Attribute> column(int number) {
        return columns().stream().filter(column -> column.number() == number).findFirst();
    }

    public Optional<Attribute> column(String columnName) {
        return columns().stream()
                .filter(column -> column.name().equals(columnName))
                .findFirst();
    }

    public Attribute requireColumn(String columnName) {
        return column(columnName)
                .orElseThrow(() -> SqlState.UNDEFINED_COLUMN.error(describeColumn(columnName) + " does not exist"));
    }

    /** As messages call it. */
    public String describeColumn(String columnName) {
        return "column \"%s\" of relation \"%s\"".formatted(columnName, name);
    }

    public List<String> columnNames() {
        return columns().stream().map(Attribute::name).toList();
    }

    /** As a view's record lists them. */
    public static List<Declarations.Name> namesOf(List<Relation> relations) {
        return relations.stream()
                .map(used -> new Declarations.Name(used.schema(), used.name()))
                .toList();
    }

    public Optional<String> viewSql() {
        return kind.hasQuery() ? Optional.ofNullable(content.get().viewSql()) : Optional.empty();
    }

    /** Its {@code relpersistence}. */
    public String persistence() {
        if (origin == Origin.TEMPORARY) {
            return "t";
        }
        return kind.isStored() && declared().traits().unlogged() ? "u" : "p";
    }
}
