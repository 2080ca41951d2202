package io.lakegate.worker.sql.syntax;

import io.lakegate.worker.sql.declared.Identity;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.syntax.Definition.Action;
import io.lakegate.worker.sql.syntax.Definition.Name;
import io.lakegate.worker.sql.syntax.SequenceSyntax.Generated;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads a table's columns and constraints, and the actions of ALTER TABLE. */
record ColumnParser(TokenCursor in) {

    private static final Set<String> LACKING_ACTIONS = Set.of("inherit", "attach", "detach", "no", "of", "not");

    Name name() {
        Keywords.requireColumnName(in);
        return Name.simple(in);
    }

    Definition.Column column(Name name) {
        TypeName parsed = TypeParser.parse(in);
        Optional<TypeName> serial = new SequenceParser(in).serial(parsed);
        TypeName type = serial.orElse(parsed);
        Generated generated = serial.isPresent() ? new Generated(Identity.NONE, List.of()) : null;
        boolean notNull = false;
        boolean nullable = false;
        Expression.Part generation = null;
        Definition.Default fallback = null;
        List<ConstraintSyntax> constraints = new ArrayList<>();
        while (!in.atEnd() && !in.at(",") && !in.at(")")) {
            if (in.accept("not", "null")) {
                notNull = true;
            } else if (fallback == null && in.accept("default")) {
                fallback = fallback();
            } else if (in.at("collate")) {
                collation();
            } else if (generation == null && in.accept("generated", "always", "as", "(")) {
                generation = in.followedBy(new Parser(in).part(), ")");
                if (!in.accept("stored")) {
                    throw in.unsupported("a generated column that is not STORED");
                }
            } else if (in.at("generated")) {
                Generated identity = new SequenceParser(in).generated();
                generated = generated == null ? identity : generated.conflicting("more than one identity or default");
            } else if (new ConstraintParser(in).atColumnConstraint()) {
                constraints.add(new ConstraintParser(in).constraint(name.last()));
            } else if (in.accept("constraint")) {
                in.name();
            } else {
                in.expect("null");
                nullable = true;
            }
        }
        if (generated != null && nullable) {
            generated = generated.conflicting("conflicting NULL/NOT NULL declarations");
        }
        if (generation != null && (fallback != null || generated != null)) {
            throw in.unsupported("a default or an identity for a generated column");
        }
        return new Definition.Column(
                name, type, notNull || generated != null, fallback, constraints, generated, generation);
    }

    Definition.Default fallback() {
        int start = in.peek().start();
        Expression value = new Parser(in).restrictedExpression();
        return new Definition.Default(
                value, in.source().text().substring(start, in.previous().end()));
    }

    private void collation() {
        if (in.accept("collate")) {
            String name = in.qualifiedName().getLast();
            if (!ConstraintSyntax.COLLATIONS.contains(name)) {
                throw in.unsupported("collation \"%s\" on a column".formatted(name));
            }
        }
    }

    Action action() {
        if (in.accept("set", "schema")) {
            return new Action.SetSchema(name().last());
        }
        if (in.accept("set", "logged") || in.accept("set", "unlogged")) {
            return new Action.SetLogged(in.previous().is("logged"));
        }
        return new AccessParser(in).action().or(new NoOpParser(in)::action).orElseGet(this::structuralAction);
    }

    private Action structuralAction() {
        Optional<ConstraintSyntax.Change> ofConstraint = new ConstraintParser(in).change();
        if (ofConstraint.isPresent()) {
            return new Action.OfConstraint(ofConstraint.get());
        }
        int start = in.index();
        if (in.atWord(LACKING_ACTIONS)) {
            throw in.unsupported("the action " + in.words(2));
        }
        if (in.accept("rename", "to")) {
            return new Action.Rename(name().last());
        }
        if (in.at("set") || in.at("reset")) {
            return rest(start);
        }
        String verb = in.expectWord(Set.of("rename", "add", "drop", "alter"));
        in.accept("column");
        boolean lenient = in.accept("if", "not", "exists") || in.accept("if", "exists");
        if (in.peek(1).is(".")) {
            // A field of one of DuckDB's structs.
            return rest(start);
        }
        return switch (verb) {
            case "add" -> new Action.AddColumn(column(name()), lenient);
            case "drop" -> new Action.DropColumn(name().last(), lenient, DefinitionParser.cascade(in));
            case "alter" -> change(name().last());
            default -> new Action.RenameColumn(in.followedBy(name().last(), "to"), name().last());
        };
    }

    private Action change(String column) {
        Optional<SequenceSyntax.IdentityChange> ofIdentity = new SequenceParser(in).identityChange();
        if (ofIdentity.isPresent()) {
            return new Action.ChangeIdentity(column, ofIdentity.get());
        }
        Optional<Action> noOp = new NoOpParser(in).columnAction(column);
        if (noOp.isPresent()) {
            return noOp.get();
        }
        if (in.accept("type") || in.accept("set", "data", "type")) {
            TypeName type = TypeParser.parse(in);
            collation();
            return new Action.SetType(column, type, in.accept("using") ? new Parser(in).expression() : null);
        }
        if (in.accept("reserve", "digits", "(")) {
            return new Action.ReserveDigits(column, in.followedBy(count(), ","), in.followedBy(count(), ")"));
        }
        boolean sets = in.at("set");
        if (in.accept("set", "default") || in.accept("drop", "default")) {
            return new Action.SetDefault(column, sets ? fallback() : null);
        }
        if (in.accept("set", "not", "null") || in.accept("drop", "not", "null")) {
            return new Action.SetNotNull(column, sets);
        }
        throw in.atWord(Set.of("set", "reset", "add", "drop", "restart"))
                ? in.unsupported("ALTER COLUMN ... " + in.words(2))
                : in.syntaxError();
    }

    private int count() {
        if (in.peek().kind() != Token.Kind.NUMBER || !in.peek().value().matches("\\d{1,9}")) {
            throw in.syntaxError();
        }
        return Integer.parseInt(in.next().value());
    }

    /** All from this token on is left to DuckDB. */
    private Action rest(int start) {
        in.moveTo(Span.of(in.source()).to());
        return new Action.Other(new Span(start, in.index()));
    }
}
