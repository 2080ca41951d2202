package io.lakegate.worker.sql.declared;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.types.SqlType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What DuckLake cannot store of one table, view or schema.
 *
 * <p>It is kept as a JSON literal in a view of its own: {@link #viewName} in the lake's schema {@link #SCHEMA}, or
 * {@link #TEMPORARY_PREFIX} and the name among a session's temporary views. So it commits and rolls back with the DDL,
 * and transactions on different tables never meet. Lakegate writes it again with every change to its object. Whatever
 * began in a later snapshot than the record is therefore the work of a plain DuckDB. The record follows a table or column
 * that was only renamed or altered, and does not speak for one that took its name.
 *
 * @param columns by name, only those with something to remember
 * @param query a view's or a materialized view's, as the client wrote it
 * @param uses the relations that a view's query names
 * @param comment a schema's
 * @param constraints with the indexes, in the order of their creation
 * @param sequence makes the relation a sequence
 * @param userType makes the relation an enum type or a domain
 * @param fault why the record cannot be read. It then declares nothing, and its relation can only be dropped
 */
public record Declarations(
        Map<String, Column> columns,
        @Nullable String query,
        List<Name> uses,
        @Nullable String comment,
        List<Constraint> constraints,
        Traits traits,
        @Nullable Sequence sequence,
        @Nullable UserType userType,
        Access access,
        @Nullable String fault) {
    public static final String SCHEMA = "_lakegate";
    public static final String TEMPORARY_PREFIX = SCHEMA + ".";
    public static final Declarations NONE = empty(null);

    /**
     * @param materialized whether the table holds the rows of {@link #query}
     * @param populated false for a materialized view WITH NO DATA
     * @param disabledTriggers the OIDs of the foreign keys, its own or to it, that writes to this table do not set off
     */
    public record Traits(
            boolean materialized,
            boolean populated,
            boolean unlogged,
            OnCommit onCommit,
            @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Long> disabledTriggers) {
        public static final Traits PLAIN = new Traits(false, true, false, OnCommit.PRESERVE_ROWS, List.of());

        public Traits {
            // A record that has none leaves the key out.
            disabledTriggers = Objects.requireNonNullElse(disabledTriggers, List.of());
        }
    }

    /**
     * @param type null if DuckDB's type says it all
     * @param defaultText the default in PostgreSQL's SQL, as pg_get_expr shows it
     * @param comment that of a view's column
     * @param notNull whether it is NOT NULL even if DuckDB does not say so
     * @param domain the OID of the domain whose base is its type, or zero
     */
    public record Column(
            @Nullable SqlType type,
            @Nullable String defaultText,
            @Nullable String comment,
            Identity identity,
            boolean notNull,
            @Nullable Generation generation,
            long domain) {
        public static final Column NONE = new Column(null, null, null, Identity.NONE, false, null, 0);

        public Column withGeneration(@Nullable Generation other) {
            return new Column(type, defaultText, comment, identity, notNull, other, domain);
        }

        public Column withDomain(long other) {
            return new Column(type, defaultText, comment, identity, notNull, generation, other);
        }

        /** Defaults that DuckLake holds just as PostgreSQL shows them. */
        private static final Pattern PLAIN = Pattern.compile("\\d+|true|false|'(?!NULL')[^']*'::text");

        /** Keeps only what DuckLake's own metadata would not tell. */
        public static Column of(SqlType type, @Nullable String defaultText, @Nullable String comment) {
            boolean plain = defaultText == null || (PLAIN.matcher(defaultText).matches() && !hasFraction(type));
            return new Column(
                    isLost(type) ? type : null, plain ? null : defaultText, comment, Identity.NONE, false, null, 0);
        }

        /** DuckLake holds the default 0 of such a type as 0.0. */
        private static boolean hasFraction(SqlType type) {
            return type.scale() > 0 || type.is(BaseType.FLOAT4) || type.is(BaseType.FLOAT8);
        }

        public Column withType(SqlType other) {
            return new Column(
                    isLost(other) ? other : null, defaultText, comment, identity, notNull, generation, domain);
        }

        /** Keeps the text whatever it is, so DuckLake need not have this default. */
        public Column withDefault(@Nullable String text) {
            return new Column(type, text, comment, identity, notNull, generation, domain);
        }

        public Column withIdentity(Identity other) {
            return new Column(type, defaultText, comment, other, notNull, generation, domain);
        }

        public Column withNotNull(boolean other) {
            return new Column(type, defaultText, comment, identity, other, generation, domain);
        }

        private static boolean isLost(SqlType type) {
            int modifier = type.modifier();
            return switch (type.base()) {
                case UNKNOWN, RECORD -> false;
                // The widest decimal with 18 digits after the point stands for a bare numeric.
                case NUMERIC ->
                    type.isPlainNumeric()
                            ? !type.element().equals(SqlType.NUMERIC)
                            : modifier != PgType.NO_MODIFIER
                                    && (type.engineName().startsWith(SqlType.NUMERIC.engineName())
                                            || (modifier - 4) >> 16 > SqlType.MAX_DIGITS);
                case BOOL, INT2, INT4, INT8, FLOAT4, FLOAT8, BYTEA, TEXT, JSON, UUID, DATE -> type.hasLabels();
                case TIME, TIMETZ, TIMESTAMP, TIMESTAMPTZ, INTERVAL ->
                    modifier != PgType.NO_MODIFIER || type.isHeldAsText();
                default -> true;
            };
        }
    }

    public record Name(String schema, String name) {}

    /** A schema's own record. */
    public static String viewName(String schema) {
        return schema.replace("%", "%25").replace(".", "%2E");
    }

    public static String viewName(String schema, String relation) {
        return viewName(schema) + "." + relation;
    }

    /** One that declares nothing, which is all that a record with a fault can do. */
    static Declarations empty(@Nullable String fault) {
        return new Declarations(
                Map.of(), null, List.of(), null, List.of(), Traits.PLAIN, null, null, Access.NONE, fault);
    }

    /** The error for a use of a relation whose record has this fault. */
    public static SqlException refusal(String relation, String fault) {
        return SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE
                .error("the record of the constraints and types of %s %s", relation, fault)
                .withHint(
                        "Use the Lakegate release that wrote it, or restore a backup. A plain DuckDB can read the rows.");
    }

    /** Reads a record's query, or its whole CREATE VIEW. */
    public static Declarations parse(String viewSql) {
        return RecordFormat.parse(viewSql);
    }

    /** A quick test of a record's query. If it fails, the record is of a plain table, view or schema. */
    public static boolean mayChangeKind(String viewSql) {
        return viewSql.contains("\"materialized\":true")
                || viewSql.contains("\"sequence\":")
                || viewSql.contains("\"userType\":");
    }

    /** Another quick test. If it fails, the record has no policy. */
    public static boolean mayHaveRowSecurity(String viewSql) {
        return viewSql.contains("\"rowSecurity\":");
    }

    /** The query of the view that keeps this record. */
    public Sql toSql() {
        if (fault != null) {
            throw refusal("this relation", fault);
        }
        return RecordFormat.toSql(this);
    }

    public boolean isEmpty() {
        return equals(NONE);
    }

    public Column column(String name) {
        return columns.getOrDefault(name, Column.NONE);
    }

    /** The column's type for clients, given what DuckDB's type alone would make it. */
    public SqlType typeOf(String column, SqlType stored) {
        SqlType declared = column(column).type();
        return declared != null && declared.engineName().equals(stored.engineName()) ? declared : stored;
    }

    /** Only the columns that pass. */
    public Declarations retaining(Predicate<String> column) {
        Map<String, Column> kept = new LinkedHashMap<>(columns);
        kept.keySet().removeIf(column.negate());
        return withColumns(kept).withAccess(access.retaining(column));
    }

    public Declarations with(String name, Column column) {
        Map<String, Column> changed = new LinkedHashMap<>(columns);
        changed.put(name, column);
        changed.values().remove(Column.NONE);
        return withColumns(changed);
    }

    public Declarations changing(String name, UnaryOperator<Column> change) {
        return with(name, change.apply(column(name)));
    }

    /** With columns under new names, in the constraints too. */
    public Declarations renaming(Map<String, String> newNames) {
        ColumnRenaming renaming = new ColumnRenaming(newNames);
        Map<String, Column> renamed = new LinkedHashMap<>();
        columns.forEach((name, column) -> renamed.put(renaming.name(name), renaming.apply(column)));
        return withColumns(renamed)
                .withAccess(access.renaming(renaming))
                .withConstraints(constraints.stream().map(renaming::apply).toList());
    }

    /** Without a column, and without the constraints and indexes that mention it. */
    public Declarations dropping(String name) {
        return retaining(column -> !column.equals(name))
                .withConstraints(constraints.stream()
                        .filter(constraint -> !constraint.columns().contains(name))
                        .toList());
    }

    private Declarations withColumns(Map<String, Column> changed) {
        return new Declarations(changed, query, uses, comment, constraints, traits, sequence, userType, access, fault);
    }

    public Declarations withQuery(@Nullable String text, List<Name> used) {
        return new Declarations(columns, text, used, comment, constraints, traits, sequence, userType, access, fault);
    }

    public Declarations withComment(@Nullable String text) {
        return new Declarations(columns, query, uses, text, constraints, traits, sequence, userType, access, fault);
    }

    public Declarations withConstraints(List<Constraint> changed) {
        return new Declarations(
                columns, query, uses, comment, List.copyOf(changed), traits, sequence, userType, access, fault);
    }

    public Declarations withSequence(@Nullable Sequence changed) {
        return new Declarations(columns, query, uses, comment, constraints, traits, changed, userType, access, fault);
    }

    public Declarations withUserType(UserType changed) {
        return new Declarations(columns, query, uses, comment, constraints, traits, sequence, changed, access, fault);
    }

    public Declarations withAccess(Access changed) {
        return new Declarations(columns, query, uses, comment, constraints, traits, sequence, userType, changed, fault);
    }

    /** By the name of the generated column. */
    public Map<String, Generation> generations() {
        Map<String, Generation> found = new LinkedHashMap<>();
        columns.forEach((name, column) -> {
            if (column.generation() != null) {
                found.put(name, column.generation());
            }
        });
        return found;
    }

    public Declarations materialized(boolean populated) {
        return with(new Traits(true, populated, traits.unlogged(), traits.onCommit(), traits.disabledTriggers()));
    }

    public Declarations withUnlogged(boolean unlogged) {
        return with(new Traits(
                traits.materialized(), traits.populated(), unlogged, traits.onCommit(), traits.disabledTriggers()));
    }

    public Declarations withOnCommit(OnCommit onCommit) {
        return with(new Traits(
                traits.materialized(), traits.populated(), traits.unlogged(), onCommit, traits.disabledTriggers()));
    }

    public Declarations withDisabledTriggers(List<Long> foreignKeys) {
        return with(new Traits(
                traits.materialized(), traits.populated(), traits.unlogged(), traits.onCommit(), foreignKeys));
    }

    private Declarations with(Traits changed) {
        return new Declarations(columns, query, uses, comment, constraints, changed, sequence, userType, access, fault);
    }
}
