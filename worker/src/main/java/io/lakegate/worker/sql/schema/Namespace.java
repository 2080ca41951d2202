package io.lakegate.worker.sql.schema;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A schema, with its relations by name. */
public record Namespace(long oid, String name, @Nullable String comment, Map<String, Relation> relations) {
    public long owner() {
        return oid == Oids.PG_CATALOG || oid == Oids.INFORMATION_SCHEMA ? Oids.BOOTSTRAP_ROLE : Oids.USER;
    }
}
