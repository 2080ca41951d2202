package io.lakegate.worker.catalog.system;

import static io.lakegate.worker.sql.schema.SystemSources.Lifetime.STATEMENT;

import io.lakegate.config.Role;
import io.lakegate.worker.reference.ReferenceTable;
import io.lakegate.worker.sql.builtin.system.Privileges;
import io.lakegate.worker.sql.declared.Acl;
import io.lakegate.worker.sql.declared.ObjectKind;
import io.lakegate.worker.sql.declared.Privilege;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Principal;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Rights;
import io.lakegate.worker.sql.schema.Securable;
import io.lakegate.worker.sql.schema.Sequences;
import io.lakegate.worker.sql.schema.SystemSources;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The lists of privileges in information_schema. A member is shown those that its roles or PUBLIC hold, or have granted. */
final class PrivilegeRows {
    private record Grant(String grantor, String grantee, Privilege privilege, boolean grantable) {
        RowList row(RowList out) {
            return out.add("grantor grantee", grantor, grantee.equals(Acl.PUBLIC) ? "PUBLIC" : grantee)
                    .and("privilege_type is_grantable", privilege.name(), grantable ? "YES" : "NO");
        }

        RowList row(Catalog catalog, Relation table, RowList out) {
            return row(out).and(
                            "table_catalog table_schema table_name", catalog.database(), table.schema(), table.name());
        }
    }

    private PrivilegeRows() {}

    static void addTo(SystemSources sources) {
        tables(sources, "table_privileges", PrivilegeRows::ofTable);
        tables(sources, "column_privileges", PrivilegeRows::ofColumns);
        RowList.source(sources, "information_schema.usage_privileges", STATEMENT, PrivilegeRows::usage);
    }

    private interface TableRows {
        void add(Catalog catalog, Relation table, RowList out);
    }

    private static void tables(SystemSources sources, String view, TableRows rows) {
        RowList.source(sources, "information_schema." + view, STATEMENT, (catalog, out) -> {
            catalog.relations().stream()
                    .filter(table -> table.kind() == Relation.Kind.TABLE || table.kind() == Relation.Kind.VIEW)
                    .forEach(table -> rows.add(catalog, table, out));
        });
    }

    private static void ofTable(Catalog catalog, Relation table, RowList out) {
        for (Grant grant : shown(catalog.rights(), catalog.rights().on(table))) {
            grant.row(catalog, table, out).and("with_hierarchy", grant.privilege() == Privilege.SELECT ? "YES" : "NO");
        }
    }

    private static void ofColumns(Catalog catalog, Relation table, RowList out) {
        Securable object = catalog.rights().on(table);
        List<Grant> whole = shown(catalog.rights(), object);
        whole.removeIf(grant -> !ObjectKind.COLUMN.privileges().contains(grant.privilege()));
        for (String column : table.columnNames()) {
            Stream.concat(
                            whole.stream(),
                            shown(catalog.rights(), object, object.access().column(column)).stream())
                    .distinct()
                    .forEach(grant -> grant.row(catalog, table, out).and("column_name", column));
        }
    }

    private static void usage(Catalog catalog, RowList out) {
        String columns = "object_catalog object_schema object_name object_type";
        Grant open = new Grant(catalog.rights().systemOwner(), Acl.PUBLIC, Privilege.USAGE, false);
        for (String[] collation : ReferenceTable.PG_COLLATION.rows()) {
            open.row(out).and(columns, catalog.database(), "pg_catalog", collation[1], "COLLATION");
        }
        Stream<Relation> domains = catalog.schemas().types().stream()
                .filter(type -> type.userType().domain());
        // PostgreSQL leaves a sequence out until something is granted or revoked on it.
        Stream<Relation> sequences = Sequences.of(catalog).all().stream()
                .filter(each -> catalog.rights().on(each).access().grants() != null);
        for (Relation used : Stream.concat(domains, sequences).toList()) {
            String type = used.kind() == Relation.Kind.TYPE ? "DOMAIN" : "SEQUENCE";
            shown(catalog.rights(), catalog.rights().on(used)).stream()
                    .filter(grant -> grant.privilege() == Privilege.USAGE)
                    .forEach(
                            grant -> grant.row(out).and(columns, catalog.database(), used.schema(), used.name(), type));
        }
    }

    /** What the asker has by its role in the tenant is shown as its own grant to itself. A superuser needs none. */
    private static List<Grant> shown(Rights rights, Securable object) {
        List<Grant> grants = shown(rights, object, object.grants());
        Principal asker = rights.current();
        if (!asker.isSuperuser() && !asker.name().equals(object.owner())) {
            object.kind().privileges().stream()
                    .filter(each -> asker.hasByLevel(object.kind(), each) && Privileges.isPossible(asker, object, each))
                    .forEach(each -> grants.add(new Grant(asker.name(), asker.name(), each, false)));
        }
        return grants;
    }

    private static List<Grant> shown(Rights rights, Securable object, Acl acl) {
        Principal asker = rights.current();
        List<Grant> grants = new ArrayList<>();
        for (Acl.Item item : acl.items()) {
            if (asker.level() != Role.MEMBER
                    || item.grantee().equals(Acl.PUBLIC)
                    || asker.inherited().contains(item.grantee())
                    || asker.inherited().contains(item.grantor())) {
                boolean owns = rights.of(item.grantee()).owns(object);
                item.privileges()
                        .forEach(each -> grants.add(new Grant(
                                item.grantor(),
                                item.grantee(),
                                each,
                                owns || item.options().contains(each))));
            }
        }
        return grants;
    }
}
