package io.lakegate.worker.sql.builtin.text.regex;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** A set of code points, as sorted bounds: each even one starts a range, and the next is just past its end. */
final class CharacterSet {
    private static final int END = Character.MAX_CODE_POINT + 1;

    /** No letter, digit or mark lies above the planes that hold ideographs. */
    private static final int ASSIGNED_END = 0x40000;

    private static final int CASED_END = 0x20000;
    private static final Map<String, CharacterSet> NAMED = new ConcurrentHashMap<>();

    static final CharacterSet EMPTY = new CharacterSet();
    static final CharacterSet ALL = new CharacterSet(0, END);

    private final int[] bounds;

    private CharacterSet(int... bounds) {
        this.bounds = bounds;
    }

    static CharacterSet of(int letter) {
        return range(letter, letter);
    }

    static CharacterSet range(int first, int last) {
        return new CharacterSet(first, last + 1);
    }

    /** A POSIX class, as the locale C.UTF-8 has it. */
    static CharacterSet named(String name) {
        return NAMED.computeIfAbsent(name, _ -> switch (name) {
            case "digit" -> range('0', '9');
            case "xdigit" -> range('0', '9').union(range('a', 'f')).union(range('A', 'F'));
            case "ascii" -> range(0, 127);
            case "blank" -> of(' ').union(of('\t'));
            case "cntrl" -> range(0, 31).union(range(127, 159));
            case "space" -> where(0, 0x3001, CharacterSet::isSpace);
            case "alpha" -> where(0, ASSIGNED_END, code -> isAlphanumeric(code) && (code < '0' || code > '9'));
            case "alnum" -> where(0, ASSIGNED_END, CharacterSet::isAlphanumeric);
            case "word" -> where(0, ASSIGNED_END, CharacterSet::isWord);
            case "upper" -> where(0, CASED_END, code -> Character.isUpperCase(code) || Character.isTitleCase(code));
            case "lower" -> where(0, CASED_END, Character::isLowerCase);
            case "print" -> where(0, ASSIGNED_END, CharacterSet::isPrintable);
            case "graph" -> where(0, ASSIGNED_END, code -> isPrintable(code) && !isSpace(code));
            case "punct" ->
                where(0, ASSIGNED_END, code -> isPrintable(code) && !isSpace(code) && !isAlphanumeric(code));
            default -> throw RegexParser.invalid("invalid character class");
        });
    }

    static boolean isWord(int code) {
        return code == '_' || isAlphanumeric(code);
    }

    private static boolean isAlphanumeric(int code) {
        return Character.isAlphabetic(code) || Character.isDigit(code);
    }

    private static boolean isSpace(int code) {
        return Character.isWhitespace(code) && (code < 0x1c || code > 0x1f);
    }

    private static boolean isPrintable(int code) {
        return Character.isDefined(code) && !Character.isISOControl(code) && code != 0x2028 && code != 0x2029;
    }

    private static CharacterSet where(int from, int to, IntPredicate test) {
        IntStream.Builder bounds = IntStream.builder();
        boolean inside = false;
        for (int code = from; code <= to; code++) {
            if (inside != (code < to && test.test(code))) {
                bounds.add(code);
                inside = !inside;
            }
        }
        return new CharacterSet(bounds.build().toArray());
    }

    /** The range, and its letters in both cases. */
    static CharacterSet eitherCase(int first, int last) {
        BitSet others = new BitSet();
        for (int code = first; code <= Math.min(last, CASED_END); code++) {
            others.set(Character.toLowerCase(code));
            others.set(Character.toUpperCase(code));
        }
        return range(first, last).union(where(Math.max(others.nextSetBit(0), 0), others.length(), others::get));
    }

    boolean contains(int code) {
        int at = Arrays.binarySearch(bounds, code);
        return (at >= 0 ? at : -at) % 2 == 0;
    }

    CharacterSet union(CharacterSet other) {
        IntStream.Builder merged = IntStream.builder();
        int mine = 0;
        int theirs = 0;
        while (mine < bounds.length || theirs < other.bounds.length) {
            boolean inside = mine % 2 == 1 || theirs % 2 == 1;
            int code = Math.min(bound(mine), other.bound(theirs));
            mine += bound(mine) == code ? 1 : 0;
            theirs += other.bound(theirs) == code ? 1 : 0;
            if (inside != (mine % 2 == 1 || theirs % 2 == 1)) {
                merged.add(code);
            }
        }
        return new CharacterSet(merged.build().toArray());
    }

    private int bound(int index) {
        return index < bounds.length ? bounds[index] : Integer.MAX_VALUE;
    }

    CharacterSet complement() {
        IntStream.Builder flipped = IntStream.builder();
        if (!contains(0)) {
            flipped.add(0);
        }
        Arrays.stream(bounds).filter(code -> code != 0 && code != END).forEach(flipped);
        if (!contains(END - 1)) {
            flipped.add(END);
        }
        return new CharacterSet(flipped.build().toArray());
    }

    boolean overlaps(CharacterSet other) {
        return complement().union(other.complement()).complement().ranges() > 0;
    }

    int ranges() {
        return bounds.length / 2;
    }

    String toRe2() {
        if (ranges() == 1 && bounds[1] == bounds[0] + 1) {
            return re2(bounds[0]);
        }
        StringBuilder out = new StringBuilder(ranges() == 0 ? "[^\\x00-\\x{10ffff}" : "[");
        for (int i = 0; i < bounds.length; i += 2) {
            out.append(re2(bounds[i]));
            if (bounds[i + 1] > bounds[i] + 1) {
                out.append('-').append(re2(bounds[i + 1] - 1));
            }
        }
        return out.append(']').toString();
    }

    private static String re2(int code) {
        return isWord(code) ? Character.toString(code) : "\\x{" + Integer.toHexString(code) + "}";
    }
}
