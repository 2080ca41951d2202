package io.lakegate.worker.sql.syntax;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.declared.Access.ViewOption;
import io.lakegate.worker.sql.declared.Acl;
import io.lakegate.worker.sql.declared.ObjectKind;
import io.lakegate.worker.sql.declared.Privilege;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.syntax.AccessStatement.Who;
import io.lakegate.worker.sql.syntax.Definition.Action;
import io.lakegate.worker.sql.syntax.Definition.Name;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Reads GRANT, REVOKE and the statements about default privileges, owners and policies. */
record AccessParser(TokenCursor in) {
    private static final Map<String, ObjectKind> KINDS = Map.of(
            "table", ObjectKind.TABLE,
            "sequence", ObjectKind.SEQUENCE,
            "schema", ObjectKind.SCHEMA,
            "database", ObjectKind.DATABASE,
            "function", ObjectKind.FUNCTION,
            "routine", ObjectKind.FUNCTION,
            "procedure", ObjectKind.FUNCTION,
            "type", ObjectKind.TYPE,
            "domain", ObjectKind.TYPE);

    private static final Set<String> OTHER_KINDS = Keywords.setOf("language tablespace parameter foreign large");
    private static final Set<String> BEFORE_GRANTEES = Set.of("to", "from");

    Optional<AccessStatement> statement() {
        if (in.at("grant") || in.at("revoke")) {
            return Optional.of(grant());
        }
        if (in.accept("alter", "default", "privileges")) {
            return Optional.of(defaults());
        }
        if (in.accept("reassign", "owned", "by")) {
            return Optional.of(new AccessStatement.Reassign(in.followedBy(roles(in), "to"), role(in)));
        }
        if (in.accept("drop", "owned", "by")) {
            return Optional.of(new AccessStatement.DropOwned(roles(in), DefinitionParser.cascade(in)));
        }
        if (in.atWord(Set.of("create", "alter", "drop")) && in.peek(1).is("policy")) {
            return Optional.of(policy(in.followedBy(in.next().value(), "policy")));
        }
        return new RoleParser(in).statement().or(this::owner);
    }

    static Who role(TokenCursor in) {
        if (in.acceptWord(Set.of("current_user", "current_role", "session_user"))) {
            return new Who(in.previous().is("session_user") ? "session_user" : "current_user", true);
        }
        String name = in.name();
        if (name.equals("none")) {
            throw SqlState.RESERVED_NAME.error("role name \"none\" is reserved");
        }
        return new Who(name.equals("public") ? Acl.PUBLIC : name, false);
    }

    static List<Who> roles(TokenCursor in) {
        return in.separated(",", () -> role(in));
    }

    private AccessStatement grant() {
        int start = in.index();
        in.skipTo(Set.of("on", "to", "from"));
        boolean ofMembers = !in.at("on");
        in.moveTo(start);
        if (ofMembers) {
            return members();
        }
        List<AccessStatement.Objects> objects = new ArrayList<>();
        return new AccessStatement.OfPrivileges(change(() -> objects.add(objects())), objects.getFirst());
    }

    private AccessStatement members() {
        boolean grants = in.next().is("grant");
        boolean admin = !grants && in.accept("admin", "option", "for");
        if (in.at("all")) {
            in.skipTo(BEFORE_GRANTEES);
            throw in.syntaxError();
        }
        List<Who> roles = in.followedBy(roles(in), grants ? "to" : "from");
        List<Who> members = roles(in);
        admin |= grants && in.accept("with", "admin", "option");
        // As in PostgreSQL, who has granted a membership makes no difference.
        if (in.accept("granted", "by")) {
            role(in);
        }
        DefinitionParser.cascade(in);
        return new AccessStatement.OfMembers(grants, admin, roles, members);
    }

    /** @param objects reads what follows ON */
    private AccessStatement.Change change(Runnable objects) {
        boolean grants = in.expectWord(Set.of("grant", "revoke")).equals("grant");
        boolean option = !grants && in.accept("grant", "option", "for");
        List<AccessStatement.Wanted> privileges = in.separated(",", () -> {
            String word = in.name();
            if (word.equals("all")) {
                in.accept("privileges");
            }
            return new AccessStatement.Wanted(word, in.optionalNameList());
        });
        in.expect("on");
        objects.run();
        in.expect(grants ? "to" : "from");
        List<Who> grantees = in.separated(",", () -> {
            in.accept("group");
            return role(in);
        });
        option |= grants && in.accept("with", "grant", "option");
        Who grantor = in.accept("granted", "by") ? role(in) : null;
        return new AccessStatement.Change(
                grants, option, privileges, grantees, grantor, !grants && DefinitionParser.cascade(in));
    }

    private AccessStatement.Objects objects() {
        if (in.accept("all")) {
            ObjectKind kind = plural(Set.of("tables", "sequences", "functions", "routines", "procedures"));
            in.expect("in", "schema");
            return new AccessStatement.Objects(kind, true, in.separated(",", () -> Name.simple(in)));
        }
        boolean hasKind = in.peek(1).isName() && !in.peek(1).isWord(BEFORE_GRANTEES);
        if (hasKind && in.atWord(OTHER_KINDS)) {
            throw in.unsupported("a privilege on " + in.words(1));
        }
        ObjectKind kind = hasKind ? kind(in.expectWord(KINDS.keySet())) : ObjectKind.TABLE;
        return new AccessStatement.Objects(kind, false, in.separated(",", () -> name(kind)));
    }

    /** A macro's overloads share their privileges. */
    private Name name(ObjectKind kind) {
        Name name = Name.read(in);
        if (kind == ObjectKind.FUNCTION) {
            in.skipParentheses();
        }
        return name;
    }

    private static ObjectKind kind(String word) {
        return Objects.requireNonNull(KINDS.get(word));
    }

    private ObjectKind plural(Set<String> words) {
        String word = in.expectWord(words);
        return kind(word.substring(0, word.length() - 1));
    }

    private AccessStatement defaults() {
        List<Who> roles = new ArrayList<>();
        List<String> schemas = new ArrayList<>();
        while (!in.at("grant") && !in.at("revoke")) {
            if (in.accept("in", "schema")) {
                schemas.addAll(in.separated(",", in::name));
            } else {
                in.expect("for");
                in.expectWord(Set.of("role", "user"));
                roles.addAll(roles(in));
            }
        }
        List<ObjectKind> kind = new ArrayList<>();
        AccessStatement.Change change = change(
                () -> kind.add(plural(Set.of("tables", "sequences", "functions", "routines", "types", "schemas"))));
        return new AccessStatement.OfDefaults(roles, schemas, kind.getFirst(), change);
    }

    private Optional<AccessStatement> owner() {
        int start = in.index();
        if (in.accept("alter") && in.atWord(Set.of("schema", "database", "function", "routine"))) {
            ObjectKind kind = kind(in.name());
            Name name = name(kind);
            if (in.accept("owner", "to")) {
                return Optional.of(new AccessStatement.SetOwner(
                        new AccessStatement.Objects(kind, false, List.of(name)), role(in)));
            }
        }
        in.moveTo(start);
        return Optional.empty();
    }

    private AccessStatement policy(String verb) {
        boolean ifExists = verb.equals("drop") && in.accept("if", "exists");
        String name = in.followedBy(in.name(), "on");
        Name table = Name.read(in);
        if (verb.equals("drop")) {
            DefinitionParser.cascade(in);
            return new AccessStatement.DropPolicy(name, table, ifExists);
        }
        if (verb.equals("alter")) {
            return in.accept("rename", "to")
                    ? new AccessStatement.AlterPolicy(
                            name, table, in.name(), new AccessStatement.PolicyClauses(List.of(), null, null))
                    : new AccessStatement.AlterPolicy(name, table, name, clauses());
        }
        boolean permissive = !in.accept("as")
                || in.expectWord(Set.of("permissive", "restrictive")).equals("permissive");
        String command =
                in.accept("for") ? in.expectWord(Set.of("all", "select", "insert", "update", "delete")) : "all";
        return new AccessStatement.CreatePolicy(
                name, table, permissive, Privilege.named(command).orElse(null), clauses());
    }

    private AccessStatement.PolicyClauses clauses() {
        List<Who> roles = in.accept("to") ? roles(in) : List.of();
        Source using = in.accept("using") ? enclosed() : null;
        return new AccessStatement.PolicyClauses(roles, using, in.accept("with", "check") ? enclosed() : null);
    }

    private Source enclosed() {
        in.expect("(");
        int start = in.index();
        new Parser(in).expression();
        return in.followedBy(in.source().slice(start, in.index()), ")");
    }

    /** An action of ALTER TABLE or ALTER VIEW. */
    Optional<Action> action() {
        if (in.accept("owner", "to")) {
            return Optional.of(new Action.OwnerTo(role(in)));
        }
        boolean enables = in.accept("enable", "row", "level", "security");
        if (enables || in.accept("disable", "row", "level", "security")) {
            return Optional.of(new Action.SetRowSecurity(false, enables));
        }
        boolean forces = in.accept("force", "row", "level", "security");
        if (forces || in.accept("no", "force", "row", "level", "security")) {
            return Optional.of(new Action.SetRowSecurity(true, forces));
        }
        if ((in.at("set", "(") || in.at("reset", "(")) && namesViewOption(1)) {
            boolean sets = in.next().is("set");
            return Optional.of(new Action.SetViewOptions(viewOptions(sets)));
        }
        return Optional.empty();
    }

    /** Whether the list that opens so many tokens ahead has an option of views. */
    boolean namesViewOption(int ahead) {
        TokenCursor list = new TokenCursor(in.source(), in.index() + ahead);
        list.skipParentheses();
        return in.source().tokens().subList(in.index(), list.index()).stream()
                .anyMatch(token -> token.isName()
                        && Set.of("security_barrier", "security_invoker", "check_option")
                                .contains(token.value()));
    }

    /** Those that a list in parentheses speaks of, each with whether it is to be on. */
    Map<ViewOption, Boolean> viewOptions(boolean sets) {
        Map<ViewOption, Boolean> options = new EnumMap<>(ViewOption.class);
        in.enclosed(() -> {
            String name = in.name();
            String value = sets && in.accept("=") ? Lexer.fold(in.next().value()) : "true";
            switch (name) {
                case "security_barrier", "security_invoker" ->
                    options.put(ViewOption.valueOf(name.toUpperCase(Locale.ROOT)), sets && isTrue(name, value));
                case "check_option" -> {
                    if (sets && !value.equals("local") && !value.equals("cascaded")) {
                        throw SqlException.invalidParameter("invalid value for enum option \"check_option\": " + value);
                    }
                    options.put(ViewOption.LOCAL_CHECK, value.equals("local"));
                    options.put(ViewOption.CASCADED_CHECK, value.equals("cascaded"));
                }
                default -> throw SqlException.invalidParameter("unrecognized parameter \"%s\"".formatted(name));
            }
            return name;
        });
        return options;
    }

    private static boolean isTrue(String option, String value) {
        return switch (value) {
            case "true", "on", "yes", "1", "t", "y" -> true;
            case "false", "off", "no", "0", "f", "n" -> false;
            default ->
                throw SqlException.invalidParameter(
                        "invalid value for boolean option \"%s\": %s".formatted(option, value));
        };
    }
}
