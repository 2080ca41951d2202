package io.lakegate.protocol.value.input;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** Reads the text form of an array, such as {@code {{1,NULL},{"3",4}}}. */
public final class ArrayLiteral {
    private static final int MAX_DIMENSIONS = 6;
    private static final int END = -1;

    private final byte[] bytes;
    private final int from;
    private final int to;
    private final ByteArrayOutputStream item = new ByteArrayOutputStream();
    private int at;

    private ArrayLiteral(byte[] bytes, int from, int to) {
        this.bytes = bytes;
        this.from = from;
        this.to = to;
        at = from;
    }

    /** {@code element} gets the text of each element that is not NULL, once the whole literal has proved sound. */
    public static Datum.Array parse(byte[] bytes, int from, int to, Function<byte[], Datum> element) {
        ArrayLiteral literal = new ArrayLiteral(bytes, from, to);
        List<Integer> declared = literal.declaredLengths();
        Datum.Array array = literal.whole();
        List<Integer> shape = literal.shape(array);
        if (!declared.isEmpty() && !declared.equals(shape)) {
            throw literal.malformed("Specified array dimensions do not match array contents.");
        }
        if (shape.size() > 1 && shape.getLast() == 0) {
            throw literal.malformed("Unexpected \"}\" character.");
        }
        return convert(array, element);
    }

    /**
     * The elements as {@link Datum.Bytes}, for DuckDB's lists of lists: unlike the dimensions of an array, those may
     * differ in length, be empty or be NULL.
     */
    public static Datum.Array parseRagged(byte[] bytes, int from, int to) {
        ArrayLiteral literal = new ArrayLiteral(bytes, from, to);
        List<Integer> declared = literal.declaredLengths();
        Datum.Array array = literal.whole();
        if (!declared.isEmpty() && !declared.equals(literal.shape(array))) {
            throw literal.malformed("Specified array dimensions do not match array contents.");
        }
        return array;
    }

    static void checkDimensions(int count) {
        if (count > MAX_DIMENSIONS) {
            throw new SqlException(
                    SqlState.PROGRAM_LIMIT_EXCEEDED,
                    "number of array dimensions (%d) exceeds the maximum allowed (%d)"
                            .formatted(count, MAX_DIMENSIONS));
        }
    }

    static void checkLowerBound(long bound) {
        if (bound != 1) {
            throw new SqlException(
                    SqlState.FEATURE_NOT_SUPPORTED,
                    "array lower bound %d is not supported: arrays start at 1".formatted(bound));
        }
    }

    /** The optional {@code [1:2][1:3]=} before the braces. */
    private List<Integer> declaredLengths() {
        List<Integer> lengths = new ArrayList<>();
        while (skipSpace() == '[') {
            at++;
            checkDimensions(lengths.size() + 1);
            int upper = bound();
            if (peek() == ':') {
                at++;
                checkLowerBound(upper);
                upper = bound();
            }
            expect(']', "Missing \"]\" after array dimensions.");
            lengths.add(upper);
        }
        if (!lengths.isEmpty()) {
            expect('=', "Missing \"=\" after array dimensions.");
        }
        return lengths;
    }

    private int bound() {
        int start = at;
        while (Ascii.isDigit(peek()) || peek() == '-' || peek() == '+') {
            at++;
        }
        if (at == start) {
            throw malformed("\"[\" must introduce explicitly-specified array dimensions.");
        }
        return (int) IntegerInput.parse(bytes, start, at, Integer.MIN_VALUE, Integer.MAX_VALUE, "integer");
    }

    private Datum.Array whole() {
        if (skipSpace() != '{') {
            throw malformed("Array value must start with \"{\" or dimension information.");
        }
        Datum.Array array = braces(1);
        if (skipSpace() != END) {
            throw malformed("Junk after closing right brace.");
        }
        return array;
    }

    private Datum.Array braces(int depth) {
        checkDimensions(depth);
        at++;
        List<Datum> elements = new ArrayList<>();
        boolean more = skipSpace() != '}';
        while (more) {
            elements.add(
                    switch (skipSpace()) {
                        case '{' -> braces(depth + 1);
                        case '"' -> quoted();
                        case ',', '}', END -> throw unexpected();
                        default -> unquoted();
                    });
            more = skipSpace() == ',';
            if (more) {
                at++;
            } else if (peek() != '}') {
                throw unexpected();
            }
        }
        at++;
        return new Datum.Array(elements);
    }

    private Datum quoted() {
        item.reset();
        at++;
        for (int c = take(); c != '"'; c = take()) {
            item.write(c == '\\' ? take() : c);
        }
        return Datum.Bytes.of(item.toByteArray());
    }

    private Datum unquoted() {
        item.reset();
        int kept = 0;
        boolean escaped = false;
        while (peek() != ',' && peek() != '}') {
            if (peek() == '{' || peek() == '"') {
                throw unexpected();
            }
            int c = take();
            escaped |= c == '\\';
            item.write(c == '\\' ? take() : c);
            if (!Ascii.isSpace(c)) {
                kept = item.size();
            }
        }
        byte[] text = Arrays.copyOf(item.toByteArray(), kept);
        boolean isNull = !escaped && kept == 4 && Utf8.string(text, 0, kept).equalsIgnoreCase("NULL");
        return isNull ? Datum.NULL : Datum.Bytes.of(text);
    }

    private List<Integer> shape(Datum value) {
        if (!(value instanceof Datum.Array(List<Datum> elements))) {
            return List.of();
        }
        List<Integer> inner = elements.isEmpty() ? List.of() : shape(elements.getFirst());
        if (!elements.stream().skip(1).allMatch(element -> shape(element).equals(inner))) {
            throw malformed("Multidimensional arrays must have sub-arrays with matching dimensions.");
        }
        List<Integer> shape = new ArrayList<>(inner);
        shape.addFirst(elements.size());
        return shape;
    }

    private static Datum.Array convert(Datum.Array array, Function<byte[], Datum> element) {
        return new Datum.Array(array.elements().stream()
                .map(value -> switch (value) {
                    case Datum.Array inner -> convert(inner, element);
                    case Datum.Bytes text -> element.apply(text.array());
                    default -> value;
                })
                .toList());
    }

    private int peek() {
        return at < to ? bytes[at] & 0xff : END;
    }

    private int take() {
        if (at == to) {
            throw unexpected();
        }
        return bytes[at++] & 0xff;
    }

    private int skipSpace() {
        at = Ascii.trimStart(bytes, at, to);
        return peek();
    }

    private void expect(char wanted, String detail) {
        if (peek() != wanted) {
            throw malformed(detail);
        }
        at++;
    }

    private SqlException unexpected() {
        return malformed(
                switch (peek()) {
                    case END -> "Unexpected end of input.";
                    case '{', '}', ',', '\\' -> "Unexpected \"%c\" character.".formatted(peek());
                    default -> "Unexpected array element.";
                });
    }

    private SqlException malformed(String detail) {
        return new SqlException(
                        SqlState.INVALID_TEXT_REPRESENTATION,
                        "malformed array literal: \"%s\"".formatted(Utf8.string(bytes, from, to)))
                .withDetail(detail);
    }
}
