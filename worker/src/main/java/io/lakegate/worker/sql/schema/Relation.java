package io.lakegate.worker.sql.schema;

import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A table or view.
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
    public enum Kind {
        TABLE("r"),
        VIEW("v");

        private final String letter;

        Kind(String letter) {
            this.letter = letter;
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
        DELTA
    }

    /**
     * @param columns none for a view or Delta table that cannot be read now
     * @param viewSql the query as the client wrote it if that is remembered, else as DuckDB holds it
     * @param reads the names in the view's FROM clauses, each of one to three parts
     */
    public record Content(List<Attribute> columns, @Nullable String viewSql, List<List<String>> reads) {}

    public List<Attribute> columns() {
        return content.get().columns();
    }

    public Optional<Attribute> column(int number) {
        return columns().stream().filter(column -> column.number() == number).findFirst();
    }

    public Optional<Attribute> column(String columnName) {
        return columns().stream()
                .filter(column -> column.name().equals(columnName))
                .findFirst();
    }

    public Optional<String> viewSql() {
        return kind == Kind.VIEW ? Optional.ofNullable(content.get().viewSql()) : Optional.empty();
    }

    /** Its {@code relpersistence}. */
    public String persistence() {
        return origin == Origin.TEMPORARY ? "t" : "p";
    }

    public long owner() {
        return origin == Origin.SYSTEM ? Oids.BOOTSTRAP_ROLE : Oids.USER;
    }
}
