package io.lakegate.worker.sql.syntax;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.declared.Identity;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.syntax.Definition.Name;
import io.lakegate.worker.sql.syntax.SequenceSyntax.Generated;
import io.lakegate.worker.sql.syntax.SequenceSyntax.IdentityChange;
import io.lakegate.worker.sql.syntax.SequenceSyntax.Option;
import io.lakegate.worker.sql.syntax.SequenceSyntax.Word;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reads a sequence's options, and the clauses that give a column a sequence. */
record SequenceParser(TokenCursor in) {
    private static final Map<String, String> SERIALS = Map.of(
            "smallserial", "int2",
            "serial2", "int2",
            "serial", "int4",
            "serial4", "int4",
            "bigserial", "int8",
            "serial8", "int8");
    private static final Set<String> OPTIONS = Set.of(
            "as", "increment", "minvalue", "maxvalue", "start", "restart", "cache", "cycle", "no", "owned", "sequence");

    /** The integer type, if this is a serial one. */
    Optional<TypeName> serial(TypeName parsed) {
        Optional<String> integer = Optional.ofNullable(SERIALS.get(parsed.name()));
        if (integer.isPresent() && parsed.dimensions() > 0) {
            throw in.source()
                    .error(SqlState.FEATURE_NOT_SUPPORTED, "array of serial is not implemented", in.previous());
        }
        return integer.map(parsed::named);
    }

    boolean atOption() {
        return in.atWord(OPTIONS);
    }

    List<Option> options() {
        List<Option> options = new ArrayList<>();
        while (atOption()) {
            options.add(option());
        }
        return options;
    }

    private Option option() {
        int at = in.peek().start();
        if (in.accept("as")) {
            return new Option.Type(Word.AS, TypeParser.parse(in), at);
        }
        if (in.accept("owned", "by") || in.accept("sequence", "name")) {
            Word word = in.previous().is("by") ? Word.OWNED_BY : Word.SEQUENCE_NAME;
            return new Option.Named(word, new Name(in.qualifiedName(), at), at);
        }
        boolean negated = in.accept("no");
        if (in.accept("cycle")) {
            return new Option.Flag(Word.CYCLE, !negated, at);
        }
        Set<String> amounts = negated
                ? Set.of("minvalue", "maxvalue")
                : Set.of("minvalue", "maxvalue", "increment", "start", "restart", "cache");
        Word word = Word.valueOf(in.expectWord(amounts).toUpperCase(Locale.ROOT));
        boolean linked = word == Word.INCREMENT
                ? in.accept("by")
                : (word == Word.START || word == Word.RESTART) && in.accept("with");
        boolean bare = negated || (word == Word.RESTART && !linked && !atNumber());
        return new Option.Amount(word, bare ? null : number(), at);
    }

    private boolean atNumber() {
        return in.at("-") || in.at("+") || in.peek().kind() == Token.Kind.NUMBER;
    }

    private String number() {
        String sign = !in.accept("+") && in.accept("-") ? "-" : "";
        return sign + in.expect(Token.Kind.NUMBER).value();
    }

    Generated generated() {
        Identity identity = when();
        in.expect("as", "identity");
        if (!in.accept("(")) {
            return new Generated(identity, List.of());
        }
        List<Option> options = new ArrayList<>(List.of(option()));
        options.addAll(options());
        return new Generated(identity, in.followedBy(options, ")"));
    }

    private Identity when() {
        in.expect("generated");
        if (in.accept("always")) {
            return Identity.ALWAYS;
        }
        in.expect("by", "default");
        return Identity.BY_DEFAULT;
    }

    /** What follows ALTER COLUMN and its name, if it is about an identity. */
    Optional<IdentityChange> identityChange() {
        if (in.at("add", "generated")) {
            in.next();
            return Optional.of(new IdentityChange.Add(generated()));
        }
        if (in.accept("drop", "identity")) {
            return Optional.of(new IdentityChange.Drop(in.accept("if", "exists")));
        }
        int start = in.index();
        Identity identity = Identity.NONE;
        List<Option> options = new ArrayList<>();
        while (in.at("restart")
                || in.at("set", "generated")
                || (in.at("set") && OPTIONS.contains(in.peek(1).value()))) {
            in.accept("set");
            if (in.at("generated")) {
                identity = when();
            } else {
                options.add(option());
            }
        }
        return in.index() == start ? Optional.empty() : Optional.of(new IdentityChange.Alter(identity, options));
    }
}
