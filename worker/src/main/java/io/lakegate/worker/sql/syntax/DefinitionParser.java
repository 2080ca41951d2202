package io.lakegate.worker.sql.syntax;

import io.lakegate.worker.sql.declared.Access;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.syntax.Definition.Head;
import io.lakegate.worker.sql.syntax.Definition.Name;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads statements about tables, views and schemas, and refuses the clauses of theirs that Lakegate lacks. */
public final class DefinitionParser {
    private static final Set<String> TABLE_CLAUSES = Set.of("inherits", "partition", "of");
    private static final Set<String> LIKE_OPTIONS =
            Keywords.setOf("comments compression constraints defaults generated identity indexes statistics storage");

    private final TokenCursor in;
    private final ColumnParser columns;
    private final ConstraintParser constraints;

    private DefinitionParser(Source source) {
        in = new TokenCursor(source);
        columns = new ColumnParser(in);
        constraints = new ConstraintParser(in);
    }

    /** Empty for any other statement. */
    public static Optional<Definition> parse(Source source) {
        DefinitionParser parser = new DefinitionParser(source);
        Optional<Definition> definition = parser.statement();
        definition.ifPresent(_ -> parser.in.expectEnd());
        return definition.or(() -> SelectInto.parse(source));
    }

    /** Reads any PARTITIONED BY and SORTED BY of a CREATE TABLE. */
    public static List<Span> layout(TokenCursor in) {
        List<Span> clauses = new ArrayList<>();
        while (in.at("partitioned", "by", "(") || in.at("sorted", "by", "(")) {
            int start = in.index();
            in.moveTo(start + 2);
            in.skip();
            clauses.add(new Span(start, in.index()));
        }
        return clauses;
    }

    private Optional<Definition> statement() {
        if (in.at("alter", "index")
                && in.source().tokens().reversed().stream()
                        .limit(4)
                        .skip(2)
                        .map(Token::value)
                        .toList()
                        .equals(List.of("to", "owner"))) {
            in.expect("alter", "index");
            return Optional.of(alter("table"));
        }
        Optional<Definition> other = new AccessParser(in)
                .statement()
                .<Definition>map(Definition.OfAccess::new)
                .or(new UserTypeParser(in, columns)::statement)
                .or(new NoOpParser(in)::statement)
                .or(() -> new IndexParser(in, constraints).statement().map(Definition.OfIndex::new));
        if (other.isPresent()) {
            return other;
        }
        if (in.accept("refresh", "materialized", "view")) {
            boolean concurrently = in.accept("concurrently");
            Name name = name();
            in.accept("with", "data");
            return Optional.of(new Definition.Refresh(name, concurrently, !in.accept("with", "no", "data")));
        }
        if (in.accept("create")) {
            return in.accept("schema") ? Optional.of(schema()) : create();
        }
        if (in.accept("drop")) {
            return object().map(this::drop);
        }
        if (in.accept("alter")) {
            return object().map(this::alter);
        }
        if (in.accept("comment", "on")) {
            if (in.atWord(Set.of("database", "extension", "role", "tablespace", "trigger", "policy"))) {
                throw in.unsupported("COMMENT ON " + in.words(1));
            }
            return (in.accept("column") ? Optional.of("column") : object())
                    .map(object -> new Definition.Comment(object, name(), commentText(in)));
        }
        return in.accept("truncate") ? Optional.of(truncate()) : Optional.empty();
    }

    private Optional<String> object() {
        if (in.accept("materialized", "view")) {
            return Optional.of("materialized view");
        }
        return in.atWord(Set.of("table", "view", "schema", "sequence")) ? Optional.of(in.name()) : Optional.empty();
    }

    private Name name() {
        Keywords.requireColumnName(in);
        return Name.read(in);
    }

    /** The lake has no inheritance, so ONLY and the star say nothing. */
    private Name table() {
        in.accept("only");
        Name name = name();
        in.accept("*");
        return name;
    }

    private Definition schema() {
        boolean ifNotExists = in.accept("if", "not", "exists");
        Name name = in.at("authorization") ? null : name();
        AccessStatement.Who owner = in.accept("authorization") ? AccessParser.role(in) : null;
        if (in.at("create") || in.at("grant")) {
            throw in.unsupported("CREATE SCHEMA with statements inside it");
        }
        return new Definition.CreateSchema(name, ifNotExists, owner);
    }

    private Optional<Definition> create() {
        boolean orReplace = in.accept("or", "replace");
        in.acceptWord(Set.of("global", "local"));
        boolean temporary = in.acceptWord(Set.of("temp", "temporary"));
        boolean unlogged = in.accept("unlogged");
        if (!orReplace && in.accept("sequence")) {
            boolean lenient = in.accept("if", "not", "exists");
            Head head = new Head(name(), temporary, unlogged, false, lenient, Definition.Options.NONE);
            return Optional.of(new Definition.CreateSequence(head, new SequenceParser(in).options()));
        }
        boolean recursive = in.accept("recursive");
        String object = in.at("schema") || in.at("sequence") ? null : object().orElse(null);
        if (object == null) {
            return Optional.empty();
        }
        boolean ifNotExists = in.accept("if", "not", "exists");
        Head head = new Head(name(), temporary, unlogged, orReplace, ifNotExists, Definition.Options.NONE);
        if (recursive) {
            Definition.CreateFromQuery view = fromQuery(head, object);
            return Optional.of(new Definition.CreateRecursiveView(head, view.columns(), view.query()));
        }
        int start = in.index();
        boolean hasQuery = in.skipTo(Set.of("as"));
        in.moveTo(start);
        return Optional.of(hasQuery || !object.equals("table") ? fromQuery(head, object) : table(head));
    }

    private Definition table(Head bare) {
        refuseClauses();
        List<Definition.Like> likes = new ArrayList<>();
        in.expect("(");
        List<Definition.Column> list = new ArrayList<>();
        List<ConstraintSyntax> rules = new ArrayList<>();
        if (in.at(")")) {
            throw in.unsupported("a table with no columns");
        }
        do {
            if (in.at("like")) {
                likes.add(like());
            } else if (constraints.atTableConstraint()) {
                rules.add(constraints.constraint(null));
            } else {
                list.add(columns.column(columns.name()));
                rules.addAll(list.getLast().constraints());
            }
        } while (in.accept(",") && !in.at(")"));
        in.expect(")");
        refuseClauses();
        Head head = bare.with(new NoOpParser(in).options());
        return likes.isEmpty() ? new Definition.CreateTable(head, list, rules) : new Definition.CreateLike(head, likes);
    }

    private Definition.Like like() {
        int start = in.index();
        in.expect("like");
        Name table = name();
        Set<String> including = new HashSet<>();
        while (in.acceptWord(Set.of("including", "excluding"))) {
            boolean includes = in.previous().is("including");
            Set<String> options = in.accept("all") ? LIKE_OPTIONS : Set.of(in.expectWord(LIKE_OPTIONS));
            boolean _ = includes ? including.addAll(options) : including.removeAll(options);
        }
        return new Definition.Like(table, including, new Span(start, in.index()));
    }

    private void refuseClauses() {
        if (in.atWord(TABLE_CLAUSES)) {
            throw in.unsupported("the clause " + in.words(1));
        }
    }

    private Definition.CreateFromQuery fromQuery(Head bare, String object) {
        boolean view = object.equals("view");
        List<String> names = in.optionalNameList();
        Head head = bare.with(new NoOpParser(in).options());
        in.expect("as");
        int start = in.index();
        int end = in.source().tokens().size() - 1;
        boolean withData = true;
        while (in.skipTo(Set.of("with"))) {
            int at = in.index();
            if (at > start && !view && (in.accept("with", "data") || in.accept("with", "no", "data")) && in.atEnd()) {
                end = at;
                withData = in.index() == at + 2;
            } else if (view && (in.at("with", "check") || in.peek(2).is("check"))) {
                in.next();
                boolean isLocal = !in.accept("cascaded") && in.accept("local");
                in.expect("check", "option");
                in.expectEnd();
                head = head.with(head.options()
                        .with(isLocal ? Access.ViewOption.LOCAL_CHECK : Access.ViewOption.CASCADED_CHECK));
                end = at;
            } else {
                in.moveTo(at + 1);
            }
        }
        if (start == end) {
            throw in.syntaxError();
        }
        return new Definition.CreateFromQuery(head, object, names, in.source().slice(start, end), withData);
    }

    private Definition drop(String object) {
        boolean ifExists = in.accept("if", "exists");
        return new Definition.Drop(object, in.separated(",", this::name), ifExists, cascade(in));
    }

    private Definition alter(String object) {
        if (object.equals("schema")) {
            Name schema = name();
            in.expect("rename", "to");
            return new Definition.RenameSchema(schema, columns.name().last());
        }
        boolean ifExists = in.accept("if", "exists");
        Name name = table();
        if (object.equals("sequence") && new SequenceParser(in).atOption()) {
            return new Definition.AlterSequence(name, ifExists, new SequenceParser(in).options());
        }
        boolean alone = in.at("rename") || in.at("set", "schema");
        List<Definition.Action> actions = alone ? List.of(columns.action()) : in.separated(",", columns::action);
        return new Definition.Alter(object, name, ifExists, actions);
    }

    /** An empty comment is none. */
    static @Nullable String commentText(TokenCursor in) {
        in.expect("is");
        String text = in.accept("null") ? "" : in.string();
        return text.isEmpty() ? null : text;
    }

    static boolean cascade(TokenCursor in) {
        return !in.accept("restrict") && in.accept("cascade");
    }

    private Definition truncate() {
        in.accept("table");
        List<Name> names = in.separated(",", this::table);
        boolean restart = !in.accept("continue", "identity") && in.accept("restart", "identity");
        return new Definition.Truncate(names, restart, cascade(in));
    }
}
