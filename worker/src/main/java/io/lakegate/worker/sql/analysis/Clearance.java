package io.lakegate.worker.sql.analysis;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.fragment.Fragment;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.schema.Principal;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Rights;
import io.lakegate.worker.sql.schema.Securable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The part of an {@link Analysis} that says whether the session may run the statement. Translation enters what it finds
 * lacking, and {@link #require} is the one place where that becomes an error, so that no fallback can lose it.
 */
public final class Clearance {
    /** What is being translated. */
    public enum Mode {
        /** What is about to run for the client. Privileges and policies apply. */
        CHECKED,
        /** A query or expression that is only stored. It is checked whenever it is used, but must be analysed wholly now. */
        STORED,
        /** The worker's own SQL, and a view whose owner may read all that it can reach. */
        TRUSTED
    }

    /** Stands for a column that may not be read. DuckDB has no such function, so no statement that has it can run. */
    private static final Sql WITHHELD = Sql.of("\"@permission denied\"()");

    private static final Set<String> SESSION_FUNCTIONS =
            Set.of("set_config", "pg_cancel_backend", "pg_terminate_backend");

    private final Supplier<Rights> source;
    private final IdentityHashMap<Fragment, Runnable> watched = new IdentityHashMap<>(2);
    private final Map<String, Optional<String>> settings = new HashMap<>();
    private final Set<Long> entered = new HashSet<>();
    private Mode mode;
    private @Nullable Rights rights;
    private @Nullable Principal actor;
    private @Nullable SqlException refusal;
    private @Nullable Securable withheld;
    private boolean isUnanalysed;
    private boolean isInPolicy;
    private boolean runsAnothersQuery;

    public Clearance(Supplier<Rights> source, Mode mode) {
        this.source = source;
        this.mode = mode;
    }

    /** For an analysis that no translation has made, and that clears nothing. */
    static Clearance none() {
        return new Clearance(
                () -> {
                    throw new IllegalStateException("only a translation is cleared");
                },
                Mode.CHECKED);
    }

    /** They stay the same for the whole of a translation. */
    public Rights rights() {
        if (rights == null) {
            rights = source.get();
        }
        return rights;
    }

    /** For a later stage of a definition, which sees what the earlier ones have done. */
    public void renew() {
        rights = null;
    }

    public Mode mode() {
        return mode;
    }

    /** Whose privileges count here: the current user's, or those of the owner of a view. */
    public Principal actor() {
        return actor != null ? actor : rights().current();
    }

    /** Whether names are the client's own, and not those of a view or a policy. */
    public boolean isOutermost() {
        return actor == null && mode != Mode.TRUSTED;
    }

    /** False if the actor may do all that the transaction lets it. */
    public boolean applies() {
        return mode == Mode.CHECKED && (actor().isRestricted() || !actor().equals(rights().current()));
    }

    public <T> T as(Principal other, Supplier<T> translation) {
        Principal before = actor;
        actor = other;
        try {
            return translation.get();
        } finally {
            actor = before;
        }
    }

    /** Nothing that is inside trusted SQL is checked again. */
    public <T> T in(Mode other, Supplier<T> translation) {
        Mode before = mode;
        mode = before == Mode.TRUSTED ? before : other;
        try {
            return translation.get();
        } finally {
            mode = before;
        }
    }

    public void trusting(Runnable translation) {
        in(Mode.TRUSTED, () -> {
            translation.run();
            return true;
        });
    }

    public <T> T inPolicy(Supplier<T> translation) {
        boolean before = isInPolicy;
        isInPolicy = true;
        try {
            return as(actor(), translation);
        } finally {
            isInPolicy = before;
        }
    }

    public boolean isInPolicy() {
        return isInPolicy;
    }

    /** For a view's query or a table's policies, which may lead back to themselves. */
    public <T> T entering(Relation relation, String what, Supplier<T> translation) {
        if (!entered.add(relation.oid())) {
            throw SqlState.INVALID_OBJECT_DEFINITION.error(
                    "infinite recursion detected in %s for relation \"%s\"", what, relation.name());
        }
        try {
            return translation.get();
        } finally {
            entered.remove(relation.oid());
        }
    }

    public void refuse(SqlException reason) {
        refusal = refusal == null ? reason : refusal;
    }

    public void refuseUnless(boolean isPermitted, Securable object) {
        if (!isPermitted) {
            refuse(object.denied());
        }
    }

    /** Says that the session runs another role's query as that role. The query must not get at the session itself. */
    public void runsAnothersQuery() {
        runsAnothersQuery = true;
    }

    void call(String function) {
        if (runsAnothersQuery && SESSION_FUNCTIONS.contains(function)) {
            refuse(SqlState.INSUFFICIENT_PRIVILEGE.error(
                    "cannot call %s within security-restricted operation", function));
        }
    }

    /** Says that a part of the statement may read or do what its analysis does not show. */
    public void unanalysed() {
        isUnanalysed |= mode != Mode.TRUSTED;
    }

    public boolean isUnanalysed() {
        return isUnanalysed;
    }

    /** The SQL to put in the place of a column of this relation. */
    public Sql withhold(Securable relation) {
        withheld = relation;
        return WITHHELD;
    }

    public static boolean withholds(Sql column) {
        return column.equals(WITHHELD);
    }

    /** The action runs if the statement goes on to use this very value. */
    public void whenUsed(Fragment value, Runnable action) {
        watched.put(value, action);
    }

    void use(Fragment value) {
        Runnable action = watched.get(value);
        if (action != null && mode != Mode.TRUSTED) {
            action.run();
        }
    }

    /** Looks for a withheld column that has got into the SQL by a way that did not report its use. */
    public void inspect(Sql translated) {
        if (withheld != null && translated.text().contains(WITHHELD.text())) {
            refuse(withheld.denied());
        }
    }

    /** A parameter whose value goes into the translation. */
    public Optional<String> setting(String name, Function<String, Optional<String>> lookup) {
        return settings.computeIfAbsent(name, lookup);
    }

    /** Whether the statement must be translated, and so cleared, again. */
    public boolean isOutdated(Function<String, Optional<String>> lookup) {
        return (rights != null && !rights.equals(source.get()))
                || settings.entrySet().stream()
                        .anyMatch(read -> !read.getValue().equals(lookup.apply(read.getKey())));
    }

    /** Fails unless all that has been translated so far may run. */
    public void require() {
        if (mode == Mode.TRUSTED) {
            return;
        }
        rights().requireValid();
        if (refusal != null) {
            throw refusal;
        }
        if (isUnanalysed && rights().current().isRestricted()) {
            throw SqlState.INSUFFICIENT_PRIVILEGE
                    .error("permission denied for SQL that only DuckDB can read")
                    .withDetail(
                            "A member, and a user to whom row security applies, may use only PostgreSQL's SQL, and macros that"
                                    + " read no table.")
                    .withHint("A view that an owner has made may use all of DuckDB's.");
        }
    }

    /** Comes before a query that the translation itself runs. */
    public void requireMayRun(Sql query) {
        inspect(query);
        isUnanalysed |= mode == Mode.STORED;
        require();
    }

    /** The error of a statement that may not run could tell of what it may not see. */
    public <T> T guarding(Supplier<T> translation) {
        T translated;
        try {
            translated = translation.get();
        } catch (SqlException e) {
            if (refusal != null || isUnanalysed) {
                require();
            }
            throw e;
        }
        require();
        return translated;
    }
}
