package io.lakegate.worker.sql.builtin.text.regex;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.builtin.text.regex.Node.Anchor;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** Reads PostgreSQL's advanced regular expressions. */
final class RegexParser {
    private static final int MAX_COUNT = 255;
    private static final int MAX_DEPTH = 100;
    private static final int MAX_LENGTH = 32_000;
    private static final String BAD_ESCAPE = "invalid escape \\ sequence";
    private static final String BAD_COUNT = "invalid repetition count(s)";

    private static final List<Node> ESCAPED_ANCHORS = List.of(
            Anchor.START, Anchor.END, Anchor.WORD_START, Anchor.WORD_END, Anchor.WORD_EDGE, Anchor.NO_WORD_EDGE);

    private final String pattern;
    private final BitSet closedGroups = new BitSet();
    private RegexFlags flags;
    private int at;
    private int groups;
    private int depth;
    private int looks;

    private RegexParser(String pattern, RegexFlags flags) {
        this.pattern = pattern;
        this.flags = flags;
    }

    static SqlException invalid(String reason) {
        return SqlState.INVALID_REGULAR_EXPRESSION.error("invalid regular expression: " + reason);
    }

    static SqlException tooComplex() {
        return invalid("regular expression is too complex");
    }

    static Regex compile(String pattern, RegexFlags flags) {
        RegexParser parser = new RegexParser(pattern, flags);
        return new Regex(new Part(parser.parse()), parser.groups, parser.flags.ignoresCase());
    }

    private Node parse() {
        if (pattern.length() > MAX_LENGTH) {
            throw tooComplex();
        }
        if (!flags.literal()) {
            options();
        }
        if (flags.literal()) {
            return new Node.Sequence(
                    pattern.substring(at).codePoints().mapToObj(this::letter).toList());
        }
        Node node = choice();
        if (at < pattern.length()) {
            throw invalid("parentheses () not balanced");
        }
        return node;
    }

    private void options() {
        if (accept("***=")) {
            flags = flags.with("q");
            return;
        }
        accept("***:");
        if (pattern.startsWith("(?", at) && at + 2 < pattern.length() && Character.isLetter(pattern.charAt(at + 2))) {
            int end = pattern.indexOf(')', at);
            if (end < 0 || !pattern.substring(at + 2, end).matches("[bceimnpqstwx]+")) {
                throw invalid("invalid embedded option");
            }
            flags = flags.with(pattern.substring(at + 2, end));
            at = end + 1;
        }
    }

    private Node choice() {
        List<Node> branches = new ArrayList<>();
        do {
            List<Node> parts = new ArrayList<>();
            for (skipComments(); peek() >= 0 && peek() != '|' && peek() != ')'; skipComments()) {
                Node atom = atom();
                skipComments();
                parts.add(atom instanceof Anchor || atom instanceof Node.Look ? atom : quantified(atom));
            }
            branches.add(new Node.Sequence(parts));
        } while (accept("|"));
        return branches.size() == 1 ? branches.getFirst() : new Node.Choice(branches);
    }

    private void skipComments() {
        while (true) {
            if (accept("(?#")) {
                skipPast(')');
            } else if (flags.expanded() && accept("#")) {
                skipPast('\n');
            } else if (flags.expanded() && Character.isWhitespace(peek())) {
                at++;
            } else {
                return;
            }
        }
    }

    private void skipPast(char end) {
        int found = pattern.indexOf(end, at);
        at = found < 0 ? pattern.length() : found + 1;
    }

    private boolean atQuantifier() {
        return "*+?".indexOf(peek()) >= 0 || (peek() == '{' && digit(at + 1, 10) >= 0);
    }

    private Node quantified(Node atom) {
        if (!atQuantifier()) {
            return atom;
        }
        int mark = next();
        int min = mark == '+' ? 1 : 0;
        int max = mark == '?' ? 1 : Node.UNBOUNDED;
        boolean exact = false;
        if (mark == '{') {
            min = number(10, 1, 9);
            exact = !accept(",");
            if (exact || digit(at, 10) >= 0) {
                max = exact ? min : number(10, 1, 9);
            }
            if (!accept("}")) {
                throw invalid(peek() < 0 ? "braces {} not balanced" : BAD_COUNT);
            }
            if (Math.max(min, max) > MAX_COUNT || (max != Node.UNBOUNDED && min > max)) {
                throw invalid(BAD_COUNT);
            }
        }
        Node.Preference wish = accept("?") ? Node.Preference.SHORTEST : Node.Preference.LONGEST;
        return new Node.Repeat(atom, min, max, exact ? Node.Preference.NONE : wish);
    }

    private Node atom() {
        if (atQuantifier()) {
            throw invalid("quantifier operand invalid");
        }
        if (accept("[[:<:]]")) {
            return Anchor.WORD_START;
        }
        if (accept("[[:>:]]")) {
            return Anchor.WORD_END;
        }
        int letter = next();
        return switch (letter) {
            case '^' -> flags.anchorsAtNewline() ? Anchor.LINE_START : Anchor.START;
            case '$' -> flags.anchorsAtNewline() ? Anchor.LINE_END : Anchor.END;
            case '.' -> new Node.Letter(allBut(CharacterSet.EMPTY));
            case '(' -> group();
            case '[' -> new Node.Letter(bracket());
            case '\\' -> escape();
            default -> letter(letter);
        };
    }

    private Node group() {
        for (String look : List.of("?=", "?!", "?<=", "?<!")) {
            if (accept(look)) {
                looks++;
                Node body = groupBody();
                looks--;
                return new Node.Look(body, !look.contains("<"), look.endsWith("="));
            }
        }
        if (accept("?:") || looks > 0) {
            return groupBody();
        }
        int number = ++groups;
        Node body = groupBody();
        closedGroups.set(number);
        return new Node.Capture(number, body);
    }

    private Node groupBody() {
        if (++depth > MAX_DEPTH) {
            throw tooComplex();
        }
        Node body = choice();
        depth--;
        if (!accept(")")) {
            throw invalid("parentheses () not balanced");
        }
        return body;
    }

    private Node escape() {
        int anchor = "AZmMyY".indexOf(peek());
        if (anchor >= 0) {
            at++;
            return ESCAPED_ANCHORS.get(anchor);
        }
        if (digit(at, 10) > 0) {
            int start = at;
            int number = number(10, 1, 9);
            if (at == start + 1 || number <= groups) {
                if (!closedGroups.get(number) || looks > 0) {
                    throw invalid("invalid backreference number");
                }
                return new Node.Backreference(number);
            }
            at = start;
        }
        return "dswDSW".indexOf(peek()) >= 0 ? new Node.Letter(shorthand()) : letter(escapedLetter());
    }

    private CharacterSet shorthand() {
        int letter = next();
        CharacterSet set = CharacterSet.named(List.of("digit", "space", "word").get("dswDSW".indexOf(letter) % 3));
        return Character.isUpperCase(letter) ? set.complement() : set;
    }

    private int escapedLetter() {
        if (digit(at, 8) >= 0) {
            return number(8, 1, digit(at, 8) > 3 ? 2 : 3);
        }
        int letter = next();
        int plain = "abBefnrtv".indexOf(letter);
        if (plain >= 0) {
            return "\007\b\\\033\f\n\r\t\013".charAt(plain);
        }
        int code = switch (letter) {
            case 'c' -> peek() < 0 ? -1 : next() & 31;
            case 'u' -> number(16, 4, 4);
            case 'U' -> number(16, 8, 8);
            case 'x' -> number(16, 1, 8);
            default -> letter < 128 && Character.isLetterOrDigit(letter) ? -1 : letter;
        };
        if (!Character.isValidCodePoint(code)) {
            throw invalid(BAD_ESCAPE);
        }
        return code;
    }

    private CharacterSet bracket() {
        boolean negated = accept("^");
        CharacterSet set = CharacterSet.EMPTY;
        do {
            set = set.union(bracketItem());
        } while (!accept("]"));
        return negated ? allBut(set) : set;
    }

    private CharacterSet bracketItem() {
        CharacterSet item;
        if (accept("[:")) {
            String name = until(":]");
            boolean cased = name.equals("upper") || name.equals("lower");
            item = CharacterSet.named(cased && flags.ignoresCase() ? "alpha" : name);
        } else if (atShorthand()) {
            at++;
            item = shorthand();
        } else {
            int first = bracketLetter();
            int last = first;
            if (atRange()) {
                at++;
                last = atShorthand() ? -1 : bracketLetter();
            }
            if (last < first) {
                throw invalid("invalid character range");
            }
            item = range(first, last);
        }
        if (atRange()) {
            throw invalid("invalid character range");
        }
        return item;
    }

    private boolean atShorthand() {
        return peek() == '\\' && at + 1 < pattern.length() && "dswDSW".indexOf(pattern.charAt(at + 1)) >= 0;
    }

    private boolean atRange() {
        return peek() == '-' && !pattern.startsWith("-]", at);
    }

    private int bracketLetter() {
        if (accept("[.") || accept("[=")) {
            String element = until(pattern.charAt(at - 1) + "]");
            if (element.codePointCount(0, element.length()) != 1) {
                throw SqlState.FEATURE_NOT_SUPPORTED.error(
                        "collating element \"%s\" is not supported; write the character itself", element);
            }
            return element.codePointAt(0);
        }
        if (peek() < 0) {
            throw invalid("brackets [] not balanced");
        }
        return accept("\\") ? escapedLetter() : next();
    }

    private String until(String end) {
        int found = pattern.indexOf(end, at);
        if (found < 0) {
            throw invalid("brackets [] not balanced");
        }
        String text = pattern.substring(at, found);
        at = found + end.length();
        return text;
    }

    private CharacterSet allBut(CharacterSet set) {
        return (flags.stopsAtNewline() ? set.union(CharacterSet.of('\n')) : set).complement();
    }

    private Node letter(int code) {
        return new Node.Letter(range(code, code));
    }

    private CharacterSet range(int first, int last) {
        return flags.ignoresCase() ? CharacterSet.eitherCase(first, last) : CharacterSet.range(first, last);
    }

    private int number(int radix, int fewest, int most) {
        int start = at;
        long value = 0;
        while (at - start < most && digit(at, radix) >= 0) {
            value = value * radix + digit(at++, radix);
        }
        if (at - start < fewest) {
            throw invalid(BAD_ESCAPE);
        }
        return (int) Math.min(value, Integer.MAX_VALUE);
    }

    private int digit(int index, int radix) {
        boolean ascii = index < pattern.length() && pattern.charAt(index) < 128;
        return ascii ? Character.digit(pattern.charAt(index), radix) : -1;
    }

    private boolean accept(String text) {
        boolean found = pattern.startsWith(text, at);
        at += found ? text.length() : 0;
        return found;
    }

    private int peek() {
        return at < pattern.length() ? pattern.codePointAt(at) : -1;
    }

    private int next() {
        int code = peek();
        at += code < 0 ? 0 : Character.charCount(code);
        return code;
    }
}
