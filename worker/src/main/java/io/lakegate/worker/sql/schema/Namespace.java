package io.lakegate.worker.sql.schema;

import io.lakegate.worker.sql.declared.Access;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A schema, with its relations by name. */
public record Namespace(
        long oid, String name, @Nullable String comment, Access access, Map<String, Relation> relations) {
    public Namespace(long oid, String name, @Nullable String comment, Map<String, Relation> relations) {
        this(oid, name, comment, Access.NONE, relations);
    }

    public boolean isSystem() {
        return oid == Oids.PG_CATALOG || oid == Oids.INFORMATION_SCHEMA;
    }
}
