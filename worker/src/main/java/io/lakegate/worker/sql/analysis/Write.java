package io.lakegate.worker.sql.analysis;

import java.util.Optional;

/**
 * What a statement does to one relation.
 *
 * @param renamed the name that an ALTER gives it, if any
 */
public record Write(RelationName relation, Mode mode, Optional<RelationName> renamed) {
    public enum Mode {
        APPEND,
        /** Appends files that already exist, with {@code ducklake_add_data_files}. */
        ADD_FILES,
        /** Updates or deletes rows. */
        CHANGE,
        CREATE,
        /** CREATE OR REPLACE. */
        REPLACE,
        ALTER,
        DROP
    }

    public Write(RelationName relation, Mode mode) {
        this(relation, mode, Optional.empty());
    }
}
