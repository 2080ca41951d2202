package io.lakegate.worker.catalog.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.worker.catalog.SharedCatalog;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Database;
import io.lakegate.worker.engine.TableFunction;
import io.lakegate.worker.functions.JavaFunctions;
import io.lakegate.worker.lake.GatewayLine;
import io.lakegate.worker.lock.Locks;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.builtin.BuiltInRules;
import io.lakegate.worker.sql.builtin.system.FixedRows;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.SystemSources;
import io.lakegate.worker.sql.translate.Translation;
import io.lakegate.worker.sql.translate.Translator;
import io.lakegate.worker.sql.types.Conversions;
import io.lakegate.worker.sql.types.SqlType;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The one list of all that fills a system relation, and the way in which a statement reads one. */
public final class SystemCatalog {
    static final SystemSources SOURCES = new SystemSources();

    /** By a relation's qualified name. */
    private static final Map<String, Optional<String>> QUERIES = new ConcurrentHashMap<>();

    static {
        FixedRows.addTo(SOURCES);
        TypeRows.addTo(SOURCES);
        RelationRows.addTo(SOURCES);
        ConstraintRows.addTo(SOURCES);
        SequenceRows.addTo(SOURCES);
        RoleRows.addTo(SOURCES);
        AccessRows.addTo(SOURCES);
        PrivilegeRows.addTo(SOURCES);
    }

    private final Activity activity;
    private final Locks locks;

    public SystemCatalog(Database database, SharedCatalog catalog, GatewayLine gateway, Locks locks) {
        this.locks = locks;
        activity = new Activity(gateway, locks);
        try (Connection connection = database.connect()) {
            TableFunction.Binder binder = (id, relation) -> SystemScan.bind(relation, catalog.session(id));
            TableFunction.register(connection, SystemScan.FUNCTION, binder, JavaFunctions::describe);
        }
    }

    public Activity activity() {
        return activity;
    }

    /** Adds the relations whose rows depend on the session that reads them. */
    public void addSession(SystemSources sources, Settings settings, int pid) {
        SessionRows.addTo(sources, settings, locks);
        activity.addTo(sources, pid);
    }

    /** How a translated statement names a system relation. */
    public static Environment.Relation reference(Relation relation, Environment environment) {
        List<SqlType.Field> columns = relation.fields();
        String name = relation.schema() + "." + relation.name();
        Optional<String> query = QUERIES.computeIfAbsent(name, SystemCatalog::readQuery);
        if (query.isPresent()) {
            return new Environment.Relation(expanded(query.get(), columns, environment), columns, List.of(), false);
        }
        // Looking for a bare name along the search path would begin a transaction in the lake.
        Sql scan = Sql.of("system.main.$1($2)", Sql.of(SystemScan.FUNCTION), Sql.literal(name));
        List<SqlType.Field> hidden = SystemScan.hidden(relation).stream()
                .map(column -> new SqlType.Field(column.name(), column.type()))
                .toList();
        return new Environment.Relation(scan, columns, hidden, false);
    }

    /** A system relation that is a query over the others has a file of PostgreSQL's SQL among the resources. */
    private static Optional<String> readQuery(String relation) {
        try (InputStream in = SystemCatalog.class.getResourceAsStream("views/" + relation + ".sql")) {
            return in == null ? Optional.empty() : Optional.of(new String(in.readAllBytes(), UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The query's columns are matched with the relation's by name and cast, and those that it lacks are NULL. */
    private static Sql expanded(String query, List<SqlType.Field> columns, Environment environment) {
        Translation view = new Translator(Lexer.statements(query).getFirst(), Map.of(), environment)
                .translate(Translator.Destination.STORAGE);
        Map<String, SqlType> given = new HashMap<>();
        view.columns()
                .orElseThrow(() -> new IllegalStateException("a system view has unknown columns: " + query))
                .forEach(field -> given.put(field.name(), field.type()));
        Typing typing = new Typing(BuiltInRules.RULES, environment, new HashMap<>());
        List<Sql> items = new ArrayList<>();
        for (SqlType.Field column : columns) {
            Sql name = Sql.name(column.name());
            SqlType type = given.get(column.name());
            Value value = type == null ? Value.NULL : Value.of(type, "_view.$1", name);
            Value converted = type == null || type.isOpaque()
                    ? value.castTo(column.type())
                    : typing.convert(value, column.type().withoutModifier(), Conversions.Context.EXPLICIT);
            items.add(Sql.of("$1 AS $2", converted, name));
        }
        // As plain text, since its positions are not in the client's statement.
        return Sql.of("(SELECT $1 FROM ($2) AS _view)", Sql.list(items), view.sql())
                .detached();
    }
}
