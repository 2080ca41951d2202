package io.lakegate.worker.sql.syntax;

import io.lakegate.worker.sql.declared.UserType;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.syntax.Definition.Name;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads statements about enum types and domains. */
record UserTypeParser(TokenCursor in, ColumnParser columns) {
    private static final Set<String> OBJECTS = Set.of("type", "domain");

    /** Empty, with the cursor where it was, for any other statement. */
    Optional<Definition> statement() {
        int start = in.index();
        boolean comments = in.accept("comment", "on");
        if (!(comments || in.acceptWord(Set.of("create", "alter", "drop"))) || !in.atWord(OBJECTS)) {
            in.moveTo(start);
            return Optional.empty();
        }
        String verb = in.previous().value();
        String object = in.next().value();
        if (verb.equals("drop")) {
            boolean ifExists = in.accept("if", "exists");
            return Optional.of(new Definition.Drop(
                    object, in.separated(",", () -> Name.read(in)), ifExists, DefinitionParser.cascade(in)));
        }
        Name name = Name.read(in);
        boolean domain = object.equals("domain");
        TypeStatement statement = switch (verb) {
            case "create" -> domain ? domain(name) : enumeration();
            case "alter" -> alteration(domain);
            default -> new TypeStatement.Comment(DefinitionParser.commentText(in));
        };
        return Optional.of(new Definition.OfType(object, name, statement));
    }

    private TypeStatement enumeration() {
        if (!in.accept("as", "enum")) {
            throw in.unsupported("a type other than an enum or a domain");
        }
        in.expect("(");
        List<String> labels = in.at(")") ? List.of() : in.separated(",", in::string);
        return new TypeStatement.CreateEnum(in.followedBy(labels, ")"));
    }

    private TypeStatement domain(Name name) {
        in.accept("as");
        return new TypeStatement.CreateDomain(columns.column(new Name(List.of(UserType.VALUE), name.at())));
    }

    private TypeStatement alteration(boolean domain) {
        if (in.accept("rename", "to")) {
            return new TypeStatement.Rename(in.name());
        }
        if (in.accept("set", "schema")) {
            return new TypeStatement.SetSchema(in.name());
        }
        if (in.accept("owner", "to")) {
            return new TypeStatement.OwnerTo(AccessParser.role(in));
        }
        return domain ? ofDomain() : ofEnum();
    }

    private TypeStatement ofEnum() {
        if (in.accept("rename", "value")) {
            return new TypeStatement.RenameLabel(in.followedBy(in.string(), "to"), in.string());
        }
        if (!in.accept("add", "value")) {
            throw in.unsupported("ALTER TYPE ... " + in.words(2));
        }
        boolean lenient = in.accept("if", "not", "exists");
        String label = in.string();
        boolean before = in.at("before");
        String neighbour = in.acceptWord(Set.of("before", "after")) ? in.string() : null;
        return new TypeStatement.AddLabel(label, lenient, neighbour, before);
    }

    private TypeStatement ofDomain() {
        if (in.accept("add")) {
            return new TypeStatement.AddCheck(new ConstraintParser(in).constraint(null));
        }
        if (in.accept("drop", "constraint")) {
            boolean lenient = in.accept("if", "exists");
            String name = in.name();
            DefinitionParser.cascade(in);
            return new TypeStatement.DropCheck(name, lenient);
        }
        boolean sets = in.at("set");
        if (in.accept("set", "default") || in.accept("drop", "default")) {
            return new TypeStatement.SetDefault(sets ? columns.fallback() : null);
        }
        if (in.accept("set", "not", "null") || in.accept("drop", "not", "null")) {
            return new TypeStatement.SetNotNull(sets);
        }
        throw in.unsupported("ALTER DOMAIN ... " + in.words(2));
    }
}
