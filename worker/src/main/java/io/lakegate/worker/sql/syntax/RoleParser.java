package io.lakegate.worker.sql.syntax;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.declared.RoleDefinition.Flag;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.syntax.AccessStatement.Who;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads CREATE, ALTER and DROP of a role, a user or a group. */
record RoleParser(TokenCursor in) {
    private static final Set<String> NOUNS = Set.of("role", "user", "group");

    /** What only the configuration can give. */
    private static final Set<String> POWERS = Set.of("superuser", "createdb", "replication");

    Optional<AccessStatement> statement() {
        if (!in.atWord(Set.of("create", "alter", "drop")) || !in.peek(1).isWord(NOUNS)) {
            return Optional.empty();
        }
        String verb = in.next().value();
        String noun = in.next().value();
        if (noun.equals("user")
                && in.at("mapping")
                && (in.peek(1).is("for") || in.peek(1).is("if"))) {
            throw in.unsupported("a user mapping");
        }
        return Optional.of(
                switch (verb) {
                    case "create" -> {
                        String name = newName();
                        yield new AccessStatement.CreateRole(name, options(new Who(name, false), noun.equals("user")));
                    }
                    case "drop" -> {
                        boolean ifExists = in.accept("if", "exists");
                        yield new AccessStatement.DropRoles(AccessParser.roles(in), ifExists);
                    }
                    default -> alter();
                });
    }

    private String newName() {
        Who role = AccessParser.role(in);
        if (role.isKeyword() || role.name().isEmpty() || role.name().startsWith("pg_")) {
            throw SqlState.RESERVED_NAME.error(
                    "role name \"%s\" is reserved", in.previous().value());
        }
        return role.name();
    }

    private AccessStatement alter() {
        if (in.at("all")) {
            throw in.unsupported("ALTER ROLE ALL").withHint("Use the tenant's settings in the configuration.");
        }
        Who role = AccessParser.role(in);
        if (in.accept("rename", "to")) {
            return new AccessStatement.RenameRole(role.name(), newName());
        }
        boolean adds = in.accept("add", "user");
        if (adds || in.accept("drop", "user")) {
            return new AccessStatement.OfMembers(adds, false, List.of(role), AccessParser.roles(in));
        }
        // A role is in one database only.
        if (in.accept("in", "database")) {
            in.name();
        }
        if (in.accept("reset")) {
            return new AccessStatement.SetForRole(role, in.accept("all") ? null : parameter(), List.of());
        }
        if (!in.accept("set")) {
            return new AccessStatement.AlterRole(role, options(null, false));
        }
        String parameter = parameter();
        if (!in.accept("=")) {
            in.accept("to");
        }
        return new AccessStatement.SetForRole(
                role,
                parameter,
                in.accept("default")
                        ? List.of()
                        : in.separated(
                                ",",
                                () -> (in.accept("-") ? "-" : "") + in.next().value()));
    }

    private String parameter() {
        return in.accept("time", "zone") ? "timezone" : String.join(".", in.qualifiedName());
    }

    /** @param created null in ALTER ROLE */
    private AccessStatement.RoleOptions options(@Nullable Who created, boolean logsIn) {
        in.accept("with");
        Map<Flag, Boolean> flags = new EnumMap<>(Flag.class);
        List<AccessStatement.OfMembers> memberships = new ArrayList<>();
        Set<String> seen = new HashSet<>();
        Integer limit = null;
        String until = null;
        String password = null;
        while (!in.atEnd()) {
            in.accept("encrypted");
            String word = in.expect(Token.Kind.WORD).value();
            String option = word.startsWith("no") ? word.substring(2) : word;
            if (!seen.add(option)) {
                throw SqlState.SYNTAX_ERROR.error("conflicting or redundant options");
            }
            if (word.equals("password")) {
                password = password();
            } else if (word.equals("connection")) {
                in.expect("limit");
                limit = limit();
            } else if (word.equals("valid")) {
                in.expect("until");
                until = in.string();
            } else if (created != null && word.equals("in")) {
                in.expectWord(Set.of("role", "group"));
                memberships.add(new AccessStatement.OfMembers(true, false, AccessParser.roles(in), List.of(created)));
            } else if (created != null && Set.of("role", "user", "admin").contains(word)) {
                memberships.add(new AccessStatement.OfMembers(
                        true, word.equals("admin"), List.of(created), AccessParser.roles(in)));
            } else if (POWERS.contains(word)) {
                throw SqlState.INSUFFICIENT_PRIVILEGE
                        .error("permission denied to give a role the attribute " + word.toUpperCase(Locale.ROOT))
                        .withHint(
                                "A role that SQL makes is a member of this tenant alone. The configuration gives more.");
            } else if (!POWERS.contains(option)) {
                flags.put(flag(option), option.equals(word));
            }
        }
        if (logsIn) {
            flags.putIfAbsent(Flag.LOGIN, true);
        }
        return new AccessStatement.RoleOptions(flags, limit, until, password, memberships);
    }

    /** An error quotes nothing that may be the password. */
    private String password() {
        if (in.accept("null")) {
            return "";
        }
        if (in.peek().kind() != Token.Kind.STRING) {
            throw in.error(SqlState.SYNTAX_ERROR, "syntax error: a password must be a string");
        }
        return in.string();
    }

    private int limit() {
        String text = (in.accept("-") ? "-" : "") + in.expect(Token.Kind.NUMBER).value();
        if (!text.matches("-1|\\d{1,9}")) {
            throw SqlException.invalidParameter("invalid connection limit: " + text);
        }
        return Integer.parseInt(text);
    }

    private Flag flag(String option) {
        return Stream.of(Flag.values())
                .filter(flag -> flag.name().equalsIgnoreCase(option))
                .findFirst()
                .orElseThrow(() -> in.source().error(SqlState.SYNTAX_ERROR, "unrecognized role option", in.previous()));
    }
}
