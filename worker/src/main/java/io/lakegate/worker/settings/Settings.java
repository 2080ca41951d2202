package io.lakegate.worker.settings;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.worker.sql.lex.Lexer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One session's parameters.
 *
 * <p>Three maps hold them: the values as of the last commit, those that a commit would keep, and those in force, which
 * add SET LOCAL. A map is never changed once made, so ending a transaction only moves references.
 */
public final class Settings {
    /** The parameters whose every change a client is told of. */
    private static final List<String> REPORTED = List.of(
            "application_name",
            "client_encoding",
            "DateStyle",
            "default_transaction_read_only",
            "in_hot_standby",
            "integer_datetimes",
            "IntervalStyle",
            "is_superuser",
            "server_encoding",
            "server_version",
            "session_authorization",
            "standard_conforming_strings",
            "TimeZone");

    /** These last for one transaction, and start from the parameter of the same name after "default_". */
    private static final Set<String> MODES =
            Set.of("transaction_isolation", "transaction_read_only", "transaction_deferrable");

    /** The id of the snapshot that the session reads, or empty for the present. */
    public static final String SNAPSHOT = "lakegate.snapshot";

    public static final String SESSION_USER = "session_authorization";
    public static final String ROLE = "role";
    public static final String DIALECT = "lakegate.dialect";
    public static final String REPLICATION_ROLE = "session_replication_role";
    public static final String TABLE_CACHE = "lakegate.table_cache";
    public static final String RESULT_CACHE = "lakegate.result_cache";

    /** The values at some point of a transaction. */
    public record Mark(Map<String, String> lasting, Map<String, String> current) {}

    private Predicate<String> isSuperuser = _ -> false;
    private BiConsumer<String, String> guard = (_, _) -> {};
    private final Map<String, String> reported = new HashMap<>();
    private UnaryOperator<String> snapshotIds = UnaryOperator.identity();
    private Map<String, String> atLogin;
    private Map<String, String> committed;
    private Map<String, String> lasting;
    private Map<String, String> current;
    private @Nullable Map<String, String> exported;
    private boolean changedSinceReport = true;
    private @Nullable ValueStyle style;

    public Settings(String user, Map<String, String> startup) {
        committed = lasting = current = Map.of(SESSION_USER, user);
        startWith(startup);
    }

    /** From now on, and for the value at login, this turns a point in time into a snapshot's id or refuses it. */
    public void findSnapshotsWith(UnaryOperator<String> ids) {
        snapshotIds = ids;
        if (current.containsKey(SNAPSHOT)) {
            set(SNAPSHOT, get(SNAPSHOT), false);
            atLogin = committed = current = lasting;
        }
    }

    /** From now on, this may refuse a value for a parameter that depends on privileges. */
    public void guardWith(BiConsumer<String, String> check, Predicate<String> superusers) {
        isSuperuser = superusers;
        guard = check;
    }

    public String sessionUser() {
        return get(SESSION_USER);
    }

    public String currentUser() {
        String role = get(ROLE);
        return role.equals("none") ? sessionUser() : role;
    }

    /** They become the values at login. */
    public void startWith(Map<String, String> values) {
        values.forEach((name, text) -> set(name, text, false));
        atLogin = committed = current = lasting;
    }

    /** The canonical value, in the parameter's own unit. */
    public String get(String name) {
        String value = current.get(name);
        if (value != null) {
            return value;
        }
        if (name.equals("is_superuser")) {
            return isSuperuser.test(currentUser()) ? "on" : "off";
        }
        return MODES.contains(name)
                ? committed.getOrDefault("default_" + name, definition(name).initial())
                : definition(name).initial();
    }

    public boolean isOn(String name) {
        return get(name).equals("on");
    }

    public boolean rewritesSql() {
        return get(DIALECT).equals("postgres");
    }

    public long millis(String name) {
        return Long.parseLong(get(name));
    }

    /** The parameter under its canonical name, or an error if this session has none of that name. */
    public Setting definition(String name) {
        return Setting.named(name).orElseGet(() -> {
            String custom = Lexer.fold(name);
            if (!current.containsKey(custom)) {
                throw unrecognized(name);
            }
            return Setting.text(custom, "user", "");
        });
    }

    /** The value that RESET would give it. */
    public String atLogin(Setting setting) {
        return atLogin.getOrDefault(setting.name(), setting.initial());
    }

    public String show(Setting setting) {
        return Quantities.show(setting, get(setting.name()));
    }

    /** Sets a parameter from the values of a SET statement. With none, it returns to its value at login. */
    public void set(String name, List<String> values, boolean local) {
        Setting setting = settable(name);
        if (values.isEmpty()) {
            store(setting.name(), atLogin(setting), local);
        } else {
            set(name, SettingValues.join(setting, values), local);
        }
    }

    public void set(String name, String text, boolean local) {
        Setting setting = settable(name);
        String value = SettingValues.canonical(setting, text, current.getOrDefault(setting.name(), setting.initial()));
        guard.accept(setting.name(), value);
        if (setting.name().equals(SNAPSHOT)) {
            value = value.isBlank() ? "" : snapshotIds.apply(value);
        }
        store(setting.name(), value, local);
    }

    /** As in PostgreSQL, the session keeps its role. */
    public void resetAll() {
        Map<String, String> reset = new HashMap<>(atLogin);
        Stream.of(SESSION_USER, ROLE)
                .filter(lasting::containsKey)
                .forEach(name -> reset.put(name, lasting.getOrDefault(name, "")));
        lasting.keySet().stream().filter(Settings::isCustom).forEach(name -> reset.putIfAbsent(name, ""));
        lasting = Map.copyOf(reset);
        MODES.stream().filter(current::containsKey).forEach(mode -> reset.put(mode, get(mode)));
        Stream.of(SESSION_USER, ROLE).filter(current::containsKey).forEach(name -> reset.put(name, get(name)));
        use(reset);
    }

    public Mark mark() {
        return new Mark(lasting, current);
    }

    public void revert(Mark mark) {
        lasting = withCustom(mark.lasting());
        use(withCustom(mark.current()));
    }

    private Map<String, String> withCustom(Map<String, String> values) {
        Map<String, String> all = values;
        for (String name : committed.keySet()) {
            all = all.containsKey(name) || !isCustom(name) ? all : with(all, name, "");
        }
        return all;
    }

    /** Such a parameter, once set, is empty rather than unknown. */
    private static boolean isCustom(String name) {
        return Setting.named(name).isEmpty() && name.contains(".");
    }

    public void commit() {
        committed = lasting;
        use(lasting);
    }

    public void rollback() {
        lasting = committed;
        use(committed);
    }

    /** The current transaction's modes, for the one that AND CHAIN starts. */
    public Map<String, String> modes() {
        return MODES.stream().collect(Collectors.toMap(mode -> mode, this::get));
    }

    /** Gives each reported parameter whose value the client does not have yet. */
    public void reportChanges(BiConsumer<String, String> report) {
        if (!changedSinceReport) {
            return;
        }
        changedSinceReport = false;
        for (String name : REPORTED) {
            String value = get(name);
            if (!value.equals(reported.put(name, value))) {
                exported = null;
                report.accept(name, value);
            }
        }
    }

    /** Gives what outlasts a transaction, for {@link #restore} on another worker. */
    @SuppressWarnings("ReferenceEquality") // The maps are immutable, and most transactions change nothing.
    public void takeIfChanged(Consumer<List<String>> receiver) {
        if (exported != committed) {
            exported = committed;
            List<String> fields = new ArrayList<>();
            for (Map<String, String> values : List.of(atLogin, committed, reported)) {
                fields.add(Integer.toString(values.size()));
                values.forEach((name, value) -> fields.addAll(List.of(name, value)));
            }
            receiver.accept(fields);
        }
    }

    public void restore(List<String> fields) {
        Iterator<String> rest = fields.iterator();
        atLogin = readMap(rest);
        exported = committed = lasting = readMap(rest);
        reported.putAll(readMap(rest));
        use(committed);
    }

    private static Map<String, String> readMap(Iterator<String> fields) {
        Map<String, String> values = new HashMap<>();
        for (int left = Integer.parseInt(fields.next()); left > 0; left--) {
            values.put(fields.next(), fields.next());
        }
        return values;
    }

    public SessionZone zone() {
        return SessionZone.parse(get("TimeZone")).orElseThrow();
    }

    /** The names as written, with $user still among them. */
    public List<String> searchPath() {
        return SearchPath.parse(get("search_path")).orElseThrow();
    }

    public ValueStyle style() {
        if (style == null) {
            style = new ValueStyle(
                    zone().zone(),
                    ValueStyle.DateOrder.valueOf(get("DateStyle").substring("ISO, ".length())),
                    ValueStyle.IntervalStyle.valueOf(get("IntervalStyle").toUpperCase(Locale.ROOT)),
                    Integer.parseInt(get("extra_float_digits")),
                    get("bytea_output").equals("hex"));
        }
        return style;
    }

    private Setting settable(String name) {
        Setting setting = Setting.named(name).orElseGet(() -> {
            if (!name.contains(".") || Lexer.fold(name).startsWith("lakegate.")) {
                throw unrecognized(name);
            }
            return Setting.text(Lexer.fold(name), "user", "");
        });
        // Whoever may write a table may also drop its foreign keys.
        return switch (setting.name().equals(REPLICATION_ROLE) ? "user" : setting.context()) {
            case "user" -> setting;
            case "superuser" ->
                throw SqlState.INSUFFICIENT_PRIVILEGE.error(
                        "permission denied to set parameter \"%s\"", setting.name());
            default ->
                throw SqlState.CANT_CHANGE_RUNTIME_PARAM.error("parameter \"%s\" cannot be changed", setting.name());
        };
    }

    private void store(String name, String value, boolean local) {
        if (name.equals(SESSION_USER)) {
            store(ROLE, "none", local);
        }
        if (Setting.named(name).isEmpty() && !committed.containsKey(name)) {
            // A custom parameter stays defined, and empty, once its value has ended or been rolled back.
            committed = with(committed, name, "");
            lasting = with(lasting, name, "");
        }
        if (!local && !MODES.contains(name)) {
            lasting = with(lasting, name, value);
        }
        use(with(current, name, value));
    }

    @SuppressWarnings("ReferenceEquality") // The maps are immutable, and most transactions change nothing.
    private void use(Map<String, String> values) {
        if (values != current) {
            current = values;
            style = null;
            changedSinceReport = true;
        }
    }

    private static Map<String, String> with(Map<String, String> values, String name, String value) {
        Map<String, String> changed = new HashMap<>(values);
        changed.put(name, value);
        return changed;
    }

    private static SqlException unrecognized(String name) {
        return SqlState.UNDEFINED_OBJECT.error("unrecognized configuration parameter \"%s\"", name);
    }
}
