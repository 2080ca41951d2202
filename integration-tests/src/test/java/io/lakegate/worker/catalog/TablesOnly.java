package io.lakegate.worker.catalog;

import io.lakegate.config.Role;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.SqlLogin;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.worker.catalog.system.SystemCatalog;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.rules.Backend;
import io.lakegate.worker.sql.rules.DeferredRebinding;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Layout;
import io.lakegate.worker.sql.schema.Login;
import io.lakegate.worker.sql.schema.Namespace;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Relation.Content;
import io.lakegate.worker.sql.schema.Relation.Kind;
import io.lakegate.worker.sql.schema.Relation.Origin;
import io.lakegate.worker.sql.schema.Rights;
import io.lakegate.worker.sql.schema.Schemas;
import io.lakegate.worker.sql.translate.Translator;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** For fuzzing the translator: a session without DuckDB, which has the system's relations and some plain tables. */
public final class TablesOnly implements Environment {
    private static final Pattern TABLE = Pattern.compile("CREATE TABLE (\\w+) \\((.*)\\)");
    private static final Pattern COLUMN =
            Pattern.compile("(?:^|, )([a-z_0-9]+) ([a-z][a-z0-9 ]*(?:\\([0-9, ]+\\))?[\\[\\]]*)");

    private final Catalog catalog;

    /** Has the columns of the tables that these statements create, without their constraints. */
    public TablesOnly(List<String> statements) {
        Map<String, io.lakegate.worker.sql.schema.Relation> tables = new HashMap<>();
        for (String statement : statements) {
            Matcher table = TABLE.matcher(statement);
            if (table.matches() && !tables.containsKey(table.group(1))) {
                Content content = new Content(columns(table.group(2)), null, List.of());
                if (!content.columns().isEmpty()) {
                    tables.put(
                            table.group(1),
                            new io.lakegate.worker.sql.schema.Relation(
                                    Oids.ofLake(tables.size() + 1),
                                    Oids.PUBLIC,
                                    "public",
                                    table.group(1),
                                    Kind.TABLE,
                                    Origin.LAKE,
                                    null,
                                    () -> content));
                }
            }
        }
        List<Namespace> namespaces = new ArrayList<>(SystemRelations.SCHEMAS.namespaces());
        namespaces.add(new Namespace(Oids.PUBLIC, "public", null, tables));
        Schemas all = new Schemas(namespaces);
        Login login = new Login("lake", Role.OWNER, "", List.of(), Map.of());
        Rights rights = new Rights(new Rights.Basis("lake", login, login.user(), login.user(), all, all));
        catalog = new Catalog(rights, List.of("public"), all, Map::of, true);
    }

    private List<Attribute> columns(String definitions) {
        List<Attribute> columns = new ArrayList<>();
        for (Matcher column = COLUMN.matcher(definitions); column.find(); ) {
            columns.add(Attribute.of(columns.size() + 1, column.group(1), type(column.group(2)), false));
        }
        return columns;
    }

    private SqlType type(String name) {
        try {
            return new Translator(Lexer.statements("SELECT NULL::" + name).getFirst(), Map.of(), this)
                    .translate(Translator.Destination.STORAGE)
                    .columns()
                    .map(columns -> columns.getFirst().type())
                    .filter(type -> !type.isOpaque())
                    .orElse(SqlType.INT4);
        } catch (SqlException notAType) {
            return SqlType.INT4;
        }
    }

    @Override
    public Optional<Relation> relation(List<String> name) {
        return table(name)
                .map(found -> found.origin() == Origin.SYSTEM
                        ? SystemCatalog.reference(found, this)
                        : RelationNames.stored(found, "lake"));
    }

    @Override
    public Optional<io.lakegate.worker.sql.schema.Relation> table(List<String> name) {
        return catalog.relation(name);
    }

    @Override
    public Optional<List<SqlType.Field>> describe(Sql query) {
        return Optional.empty();
    }

    @Override
    public Catalog catalog() {
        if (catalog == null) {
            throw new SqlException(SqlState.UNDEFINED_OBJECT, "there are no tables yet");
        }
        return catalog;
    }

    @Override
    public List<String> texts(Sql query) {
        throw new UnsupportedOperationException();
    }

    @Override
    public List<io.lakegate.worker.sql.schema.Relation> dependencies(io.lakegate.worker.sql.schema.Relation view) {
        return List.of();
    }

    @Override
    public Layout layout(long table) {
        return new Layout(
                catalog.relation(table).orElseThrow().columns().stream()
                        .map(column ->
                                new Layout.Column(column.name(), column.type().engineName(), false, null))
                        .toList(),
                List.of(),
                List::of);
    }

    @Override
    public void requirePopulated(List<String> name) {}

    @Override
    public void requireUnchanged(long table) {}

    @Override
    public boolean lock(io.lakegate.worker.sql.schema.Relation relation, LockMode mode) {
        return false;
    }

    @Override
    public boolean lockName(String record, LockMode mode) {
        return false;
    }

    @Override
    public boolean hasRecordSchema() {
        return true;
    }

    @Override
    public boolean isAutocommit() {
        return true;
    }

    @Override
    public List<Layout.Column> engineColumns(Sql query) {
        return List.of();
    }

    @Override
    public Set<BaseType> widenedTypes(io.lakegate.worker.sql.schema.Relation table) {
        return Set.of();
    }

    @Override
    public Optional<io.lakegate.worker.sql.schema.Relation> tableAt(List<String> name, String point) {
        return table(name);
    }

    @Override
    public boolean attempt(Sql statement) {
        return true;
    }

    @Override
    public boolean defer(DeferredRebinding work) {
        return false;
    }

    @Override
    public void settleBefore(Source statement) {}

    @Override
    public Sql snapshot() {
        return Sql.of("1");
    }

    @Override
    public String alias() {
        return "lake";
    }

    @Override
    public boolean enforcesForeignKeys() {
        return true;
    }

    @Override
    public void validateForeignKey(long oid) {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean hasDeferredChecks(io.lakegate.worker.sql.schema.Relation table) {
        return false;
    }

    @Override
    public boolean enforcesKeys() {
        return true;
    }

    @Override
    public ValueStyle style() {
        return ValueStyle.DEFAULT;
    }

    @Override
    public void checkInterrupt() {}

    @Override
    public Backend backend() {
        throw new SqlException(SqlState.FEATURE_NOT_SUPPORTED, "nothing runs in this session");
    }

    @Override
    public void changeLogin(String id, SqlLogin login) {}

    @Override
    public long snapshotAt(String point) {
        return 0;
    }
}
