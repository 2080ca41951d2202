package io.lakegate.worker.sql.syntax;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.declared.OnCommit;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.syntax.Definition.Action;
import io.lakegate.worker.sql.syntax.Definition.Name;
import io.lakegate.worker.sql.syntax.Definition.NoOpNotice;
import io.lakegate.worker.sql.syntax.Definition.Subject;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** Reads the statements, clauses and actions that have no meaning in a lake, and says what each leaves undone. */
record NoOpParser(TokenCursor in) {
    private static final String ROLES =
            "a user's role in the tenant, from the server's configuration, decides all access";
    private static final String FILES = "a lake keeps its tables in Parquet files";
    static final NoOpNotice OWNER = NoOpNotice.noEffect("OWNER TO", ROLES);
    private static final NoOpNotice TABLESPACE = NoOpNotice.noEffect("TABLESPACE", FILES);
    private static final NoOpNotice CLUSTER = NoOpNotice.noEffect("CLUSTER", "use ALTER TABLE ... SET SORTED BY");
    private static final Set<String> BEFORE_GRANTEES = Set.of("to", "from");
    private static final Set<String> FLAGS = Set.of("full", "freeze", "verbose", "analyze", "analyse");
    private static final Set<String> UNLISTED_OBJECTS =
            Keywords.setOf("function procedure routine type domain language tablespace parameter foreign large");

    Optional<Definition> statement() {
        if (in.accept("vacuum")) {
            return upkeep(NoOpNotice.noEffect("VACUUM", "CHECKPOINT merges files and frees space"));
        }
        if (in.acceptWord(Set.of("analyze", "analyse"))) {
            return upkeep(NoOpNotice.noEffect("ANALYZE", "every write keeps the statistics current"));
        }
        if (in.accept("reindex")) {
            return reindex();
        }
        if (in.accept("cluster")) {
            return cluster();
        }
        if (in.accept("alter", "default", "privileges")) {
            return defaultPrivileges();
        }
        if (in.at("create", "policy") || in.at("alter", "policy")) {
            throw rowSecurity();
        }
        return in.at("grant") || in.at("revoke") ? privileges() : owner();
    }

    private static Optional<Definition> noOp(NoOpNotice notice, List<Subject> subjects) {
        return Optional.of(new Definition.NoOp(notice, subjects));
    }

    private Subject subject(String object) {
        return new Subject(object, Name.read(in), in.optionalNameList());
    }

    private List<Subject> subjects(String object) {
        return in.separated(",", () -> subject(object));
    }

    private void flags() {
        while (in.at("(") || in.atWord(FLAGS)) {
            in.skip();
        }
    }

    private Optional<Definition> upkeep(NoOpNotice notice) {
        flags();
        return noOp(notice, in.atEnd() ? List.of() : subjects("relation"));
    }

    private Optional<Definition> reindex() {
        flags();
        String object = switch (in.expectWord(Set.of("index", "table", "schema", "database", "system"))) {
            case "index", "table" -> "relation";
            case "schema" -> "schema";
            default -> "database";
        };
        in.accept("concurrently");
        return noOp(NoOpNotice.noEffect("REINDEX", "indexes are recorded, not built"), List.of(subject(object)));
    }

    private Optional<Definition> cluster() {
        flags();
        List<Subject> subjects = in.atEnd() ? List.of() : List.of(subject("relation"));
        if (in.accept("on")) {
            subjects = List.of(subject("relation"));
        } else if (in.accept("using")) {
            in.name();
        }
        return noOp(CLUSTER, subjects);
    }

    private Optional<Definition> owner() {
        int start = in.index();
        int end = in.source().tokens().size() - 1;
        if (in.accept("alter") && in.acceptWord(Set.of("schema", "database", "sequence", "index"))) {
            Token kind = in.previous();
            String object = kind.is("schema") || kind.is("database") ? kind.value() : "relation";
            boolean lenient = in.accept("if", "exists");
            Subject subject = subject(object);
            if (in.accept("owner", "to") && in.index() == end - 1) {
                in.name();
                return noOp(OWNER, lenient ? List.of() : List.of(subject));
            }
        }
        in.moveTo(start);
        return Optional.empty();
    }

    private Optional<Definition> defaultPrivileges() {
        List<Subject> schemas = new ArrayList<>();
        while (!in.at("grant") && !in.at("revoke")) {
            if (in.accept("in", "schema")) {
                schemas.addAll(subjects("schema"));
            } else {
                in.expect("for");
                in.next();
                in.separated(",", in::name);
            }
        }
        boolean grants = in.next().is("grant");
        in.skipTo(BEFORE_GRANTEES);
        return grantees(grants, schemas);
    }

    private Optional<Definition> privileges() {
        boolean grants = in.next().is("grant");
        List<String> columns = new ArrayList<>();
        int start = in.index();
        boolean allPrivileges = in.at("all");
        while (!in.accept("on")) {
            if (in.atWord(BEFORE_GRANTEES)) {
                if (allPrivileges || in.index() == start) {
                    throw in.syntaxError();
                }
                grantees(grants, List.of());
                throw in.unsupported("membership of roles")
                        .withHint("Users and their roles are in the server's configuration.");
            } else if (in.at("(")) {
                columns.addAll(in.nameList());
            } else {
                in.next();
            }
        }
        boolean hasKind = in.peek(1).isName() && !in.peek(1).isWord(BEFORE_GRANTEES);
        if (hasKind && in.atWord(UNLISTED_OBJECTS)) {
            in.skipTo(BEFORE_GRANTEES);
            return grantees(grants, List.of());
        }
        if (in.accept("all")) {
            in.next();
            in.expect("in");
        }
        String kind = hasKind ? in.next().value() : "table";
        List<Subject> subjects = switch (kind) {
            case "schema", "database" -> subjects(kind);
            case "table", "sequence" ->
                in.separated(",", () -> new Subject("relation", subject(kind).name(), columns));
            default -> throw in.source().syntaxError(in.previous());
        };
        return grantees(grants, subjects);
    }

    /** A session knows no user but its own, so any name passes. */
    private Optional<Definition> grantees(boolean grants, List<Subject> subjects) {
        in.expect(grants ? "to" : "from");
        in.separated(",", () -> {
            in.accept("group");
            return in.name();
        });
        in.accept("with", "grant", "option");
        if (in.accept("granted", "by")) {
            in.name();
        }
        in.acceptWord(Set.of("cascade", "restrict"));
        NoOpNotice kept = new NoOpNotice(SqlState.PRIVILEGE_NOT_REVOKED, "no privileges were revoked: " + ROLES);
        return noOp(grants ? NoOpNotice.noEffect("GRANT", ROLES) : kept, subjects);
    }

    /** The clauses that follow a new relation's columns. */
    Definition.Options options() {
        List<NoOpNotice> notices = new ArrayList<>();
        OnCommit onCommit = null;
        List<Span> layout = new ArrayList<>(DefinitionParser.layout(in));
        if (in.accept("using")) {
            accessMethod();
        }
        if (!in.accept("without", "oids") && in.accept("with")) {
            notices.add(parameters());
        }
        if (in.accept("on", "commit")) {
            onCommit = in.accept("drop") ? OnCommit.DROP : in.accept("delete", "rows") ? OnCommit.DELETE_ROWS : null;
            if (onCommit == null) {
                in.expect("preserve", "rows");
                onCommit = OnCommit.PRESERVE_ROWS;
            }
        }
        if (in.accept("tablespace")) {
            in.name();
            notices.add(TABLESPACE);
        }
        layout.addAll(DefinitionParser.layout(in));
        return new Definition.Options(onCommit, notices, layout);
    }

    private void accessMethod() {
        String name = in.name();
        if (!name.equals("heap")) {
            throw SqlException.missing(SqlState.UNDEFINED_OBJECT, "access method", name);
        }
    }

    private NoOpNotice parameters() {
        List<String> names = in.enclosed(() -> {
            String name = String.join(".", in.qualifiedName());
            if (name.equals("check_option") || name.equals("security_barrier")) {
                throw in.unsupported("the option " + name);
            }
            if (in.accept("=")) {
                in.accept("-");
                in.next();
            }
            return name;
        });
        return NoOpNotice.noEffect("the parameter " + String.join(", ", names), FILES);
    }

    /** An action of ALTER TABLE. */
    Optional<Action> action() {
        if (in.at("enable", "row") || in.at("force", "row")) {
            throw rowSecurity();
        }
        boolean enables = in.accept("enable", "trigger", "all");
        if (enables || in.accept("disable", "trigger", "all")) {
            return Optional.of(new Action.OfConstraint(new ConstraintSyntax.Change.EnableTriggers(enables)));
        }
        if (in.accept("set", "access", "method")) {
            accessMethod();
            return Optional.of(new Action.NoOp(null, List.of()));
        }
        if (in.accept("disable", "row", "level", "security")
                || in.accept("no", "force", "row", "level", "security")
                || in.accept("set", "without", "oids")
                || in.accept("set", "without", "cluster")) {
            return Optional.of(new Action.NoOp(null, List.of()));
        }
        return notice().map(notice -> new Action.NoOp(notice, List.of()));
    }

    private Optional<NoOpNotice> notice() {
        if (in.accept("owner", "to")) {
            return named(OWNER);
        }
        if (in.accept("set", "tablespace")) {
            return named(TABLESPACE);
        }
        if (in.accept("cluster", "on")) {
            return named(CLUSTER);
        }
        if (in.accept("replica", "identity")) {
            in.accept("using", "index");
            return named(NoOpNotice.noEffect("REPLICA IDENTITY", "a lake has no logical replication"));
        }
        if (in.acceptWord(Set.of("enable", "disable"))) {
            return Optional.of(trigger());
        }
        if (in.at("set", "(") || in.at("reset", "(")) {
            in.next();
            return Optional.of(parameters());
        }
        return Optional.empty();
    }

    private Optional<NoOpNotice> named(NoOpNotice notice) {
        in.name();
        return Optional.of(notice);
    }

    private NoOpNotice trigger() {
        String verb = in.previous().value().toUpperCase(Locale.ROOT);
        in.acceptWord(Set.of("replica", "always"));
        String object = in.expectWord(Set.of("trigger", "rule"));
        if (!in.acceptWord(Set.of("all", "user"))) {
            throw SqlException.missing(SqlState.UNDEFINED_OBJECT, object, in.name());
        }
        return NoOpNotice.noEffect(verb + " TRIGGER", "a lake has no triggers");
    }

    /** What follows ALTER COLUMN and its name. */
    Optional<Action> columnAction(String column) {
        NoOpNotice notice;
        if (in.at("set", "(") || in.at("reset", "(")) {
            in.next();
            notice = parameters();
        } else if (in.accept("set", "statistics") || in.accept("set", "storage") || in.accept("set", "compression")) {
            notice = NoOpNotice.noEffect("SET " + in.previous().value().toUpperCase(Locale.ROOT), FILES);
            in.accept("-");
            in.next();
        } else {
            return Optional.empty();
        }
        return Optional.of(new Action.NoOp(notice, List.of(column)));
    }

    private SqlException rowSecurity() {
        return in.unsupported("row-level security").withDetail("Every user of a tenant can read all of its rows.");
    }
}
