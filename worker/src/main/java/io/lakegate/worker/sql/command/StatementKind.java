package io.lakegate.worker.sql.command;

import io.lakegate.worker.sql.lex.Source;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The kind of a statement that reaches DuckDB. Messages call it by its {@link #command}, and never by its name. */
public enum StatementKind {
    SELECT(Effect.READS),
    SELECT_FOR_UPDATE(Effect.READS),
    SELECT_FOR_NO_KEY_UPDATE(Effect.READS),
    SELECT_FOR_SHARE(Effect.READS),
    SELECT_FOR_KEY_SHARE(Effect.READS),
    EXPLAIN(Effect.READS),
    VACUUM(Effect.READS),
    ANALYZE(Effect.READS),
    REINDEX(Effect.READS),
    CLUSTER(Effect.READS),
    SET(Effect.READS),
    RESET(Effect.READS),
    INSERT(Effect.CHANGES_ROWS),
    UPDATE(Effect.CHANGES_ROWS),
    DELETE(Effect.CHANGES_ROWS),
    MERGE(Effect.CHANGES_ROWS),
    TRUNCATE_TABLE(Effect.CHANGES_ROWS),
    COPY(Effect.CHANGES_ROWS),
    COPY_FROM(Effect.CHANGES_ROWS),
    DISCARD_TEMP(Effect.CHANGES_ROWS),
    /** A query with a write in its WITH clause, or a call of a function that may change the lake. */
    WRITING_SELECT(Effect.CHANGES_ROWS, "SELECT"),
    EXPLAIN_WRITE(Effect.CHANGES_ROWS, "EXPLAIN"),
    NEXTVAL(Effect.CHANGES_ROWS, "nextval()"),
    SETVAL(Effect.CHANGES_ROWS, "setval()"),
    CREATE_TABLE,
    ALTER_TABLE,
    DROP_TABLE,
    CREATE_VIEW,
    ALTER_VIEW,
    DROP_VIEW,
    CREATE_MATERIALIZED_VIEW,
    ALTER_MATERIALIZED_VIEW,
    DROP_MATERIALIZED_VIEW,
    CREATE_INDEX,
    ALTER_INDEX,
    DROP_INDEX,
    CREATE_SEQUENCE,
    ALTER_SEQUENCE,
    DROP_SEQUENCE,
    CREATE_SCHEMA,
    ALTER_SCHEMA,
    DROP_SCHEMA,
    CREATE_TYPE,
    ALTER_TYPE,
    DROP_TYPE,
    CREATE_DOMAIN,
    ALTER_DOMAIN,
    DROP_DOMAIN,
    CREATE_FUNCTION,
    ALTER_FUNCTION,
    DROP_FUNCTION,
    CREATE_DATABASE,
    ALTER_DATABASE,
    DROP_DATABASE,
    CREATE_ROLE,
    ALTER_ROLE,
    DROP_ROLE,
    GRANT,
    REVOKE,
    GRANT_ROLE,
    REVOKE_ROLE,
    REASSIGN_OWNED,
    DROP_OWNED,
    CREATE_POLICY,
    ALTER_POLICY,
    DROP_POLICY,
    CREATE_TABLE_AS,
    CREATE_MACRO,
    DROP_MACRO,
    REFRESH_MATERIALIZED_VIEW,
    ALTER_DEFAULT_PRIVILEGES,
    COMMENT,
    /** TRUNCATE with RESTART IDENTITY, which alters sequences. */
    TRUNCATE_RESTART(Effect.CHANGES_SCHEMA, "TRUNCATE TABLE"),
    EXPLAIN_DEFINITION(Effect.CHANGES_SCHEMA, "EXPLAIN"),
    CHECKPOINT(Effect.MAINTAINS),
    /** A call of one of DuckLake's functions for upkeep. */
    MAINTENANCE(Effect.MAINTAINS, "maintenance"),
    RESTORE_TABLE(Effect.CHANGES_ROWS, "lakegate.restore_table"),
    RESTORE_TABLE_DEFINITION(Effect.CHANGES_SCHEMA, "lakegate.restore_table"),
    IMPORT_DELTA(Effect.CHANGES_ROWS, "lakegate.import_delta"),
    IMPORT_DELTA_DEFINITION(Effect.CHANGES_SCHEMA, "lakegate.import_delta"),
    GIVE_UP_FILES(Effect.CHANGES_ROWS, "lakegate.give_up_files"),
    MAP_BY_NAME(Effect.CHANGES_ROWS, "lakegate.map_by_name"),
    REPAIR_BOUNDS(Effect.CHANGES_ROWS, "lakegate.repair_bounds"),
    /** The gate refuses these two. */
    OTHER(Effect.CHANGES_ROWS),
    OTHER_DEFINITION;

    public enum Effect {
        READS,
        CHANGES_ROWS,
        CHANGES_SCHEMA,
        /** Upkeep of the lake, which commits by itself. */
        MAINTAINS
    }

    private static final Map<String, StatementKind> BY_WORDS = Stream.of(values())
            .filter(kind -> kind.command.equals(kind.name().replace('_', ' ')))
            .collect(Collectors.toMap(kind -> kind.command.toLowerCase(Locale.ROOT), kind -> kind));

    private final Effect effect;
    private final String command;

    StatementKind() {
        this(Effect.CHANGES_SCHEMA);
    }

    StatementKind(Effect effect) {
        this.effect = effect;
        command = name().replace('_', ' ');
    }

    StatementKind(Effect effect, String command) {
        this.effect = effect;
        this.command = command;
    }

    public static StatementKind of(Source source) {
        return KindSyntax.of(source);
    }

    /** By its keywords, in lower case. */
    static Optional<StatementKind> named(String words) {
        return Optional.ofNullable(BY_WORDS.get(words));
    }

    public Effect effect() {
        return effect;
    }

    /** PostgreSQL's name for it, such as CREATE TABLE AS. */
    public String command() {
        return command;
    }

    /** The tag of CommandComplete. */
    public String tag(long rows) {
        return switch (this) {
            case INSERT -> "INSERT 0 " + rows;
            case CREATE_TABLE_AS, CREATE_MATERIALIZED_VIEW, MAINTENANCE -> "SELECT " + rows;
            case SELECT, WRITING_SELECT, UPDATE, DELETE, MERGE, COPY -> command + " " + rows;
            default -> command;
        };
    }

    public boolean writes() {
        return effect == Effect.CHANGES_ROWS || effect == Effect.CHANGES_SCHEMA;
    }

    public boolean changesExistingRows() {
        return this == UPDATE || this == DELETE || this == MERGE;
    }

    public boolean isExplain() {
        return this == EXPLAIN || this == EXPLAIN_WRITE || this == EXPLAIN_DEFINITION;
    }

    public boolean drops() {
        return command.startsWith("DROP ");
    }

    /** Whether it creates, alters or drops a schema itself. */
    public boolean definesSchema() {
        return this == CREATE_SCHEMA || this == ALTER_SCHEMA || this == DROP_SCHEMA;
    }
}
