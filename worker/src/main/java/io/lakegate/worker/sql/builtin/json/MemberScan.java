package io.lakegate.worker.sql.builtin.json;

import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.rules.VectorFunction;
import io.lakegate.worker.sql.rules.Vectors;
import io.lakegate.worker.sql.types.SqlType;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the part that constant steps lead to in a vector of documents, working on their bytes. A chain of operators
 * becomes one scan. A document with an escape is left to {@link Slice}.
 */
final class MemberScan {

    /** What is wanted of the part. Views in a lake hold the functions' names. */
    enum Answer {
        DOCUMENT("%_member"),
        TEXT("%_member_text"),
        KIND("%_member_kind"),
        LENGTH("%_member_length"),
        /** Whether it has the last step as a key, or as a string in an array. */
        HAS_KEY("%_member_has");

        private final String function;

        Answer(String function) {
            this.function = function;
        }
    }

    /**
     * A key, or else an index that is not negative.
     *
     * @param spelling the key in quotes, with a character for each of its bytes
     */
    private record Step(@Nullable String key, String spelling, int index) {}

    /** For each byte, twice what it adds to the depth, and one for a quote. */
    private static final byte[] MARKS = new byte[256];

    static {
        MARKS['"'] = 1;
        MARKS['{'] = 2;
        MARKS['['] = 2;
        MARKS['}'] = -2;
        MARKS[']'] = -2;
    }

    private final Flavour flavour;
    private final Answer answer;
    private final List<Step> steps = new ArrayList<>();
    private byte[] bytes = new byte[0];

    /** The same bytes, for String's quick searches. */
    private String document = "";

    /** The part of the document that has been reached. */
    private int start;

    private int end;

    /** How deep a search for a key has come, and 1 if it is inside a string. */
    private int depth;

    private int quoted;

    private MemberScan(Flavour flavour, Answer answer, Vectors vectors) {
        this.flavour = flavour;
        this.answer = answer;
        for (int i = 1; i < vectors.arguments().size(); i++) {
            if (vectors.argument(i).get(0) instanceof Datum.Int(long index) && index >= 0) {
                steps.add(new Step(null, "", Math.toIntExact(index)));
            } else {
                String key = vectors.constantText(i);
                byte[] spelling = ('"' + key + '"').getBytes(StandardCharsets.UTF_8);
                steps.add(new Step(key, new String(spelling, StandardCharsets.ISO_8859_1), 0));
            }
        }
    }

    static void addTo(RuleBook rules) {
        for (Flavour flavour : Flavour.values()) {
            for (Answer answer : Answer.values()) {
                rules.define(function(flavour, answer));
            }
        }
    }

    /** Its arguments are the document and the steps. */
    private static JavaCall function(Flavour flavour, Answer answer) {
        VectorFunction scan = vectors -> new MemberScan(flavour, answer, vectors).run(vectors);
        return new JavaCall(flavour.named(answer.function), scan, false, false);
    }

    /** The result of a call whose first argument is the document. */
    static Value of(Invocation call, Flavour flavour, Answer answer, List<Value> steps) {
        List<Value> passed = new ArrayList<>();
        function(flavour, Answer.DOCUMENT)
                .argumentsIn(call.argument(0))
                .ifPresentOrElse(
                        earlier -> earlier.forEach(argument -> passed.add(Value.of(argument, SqlType.OPAQUE))),
                        () -> passed.add(call.argument(0)));
        passed.addAll(steps);
        return function(flavour, answer).of(call.result(), passed);
    }

    private void run(Vectors vectors) {
        Vectors.Input documents = vectors.argument(0);
        Vectors.Output result = vectors.result();
        if (answer == Answer.HAS_KEY && (steps.isEmpty() || steps.getLast().key() == null)) {
            throw Vectors.mismatch();
        }
        int count = steps.size() - (answer == Answer.HAS_KEY ? 1 : 0);
        for (int row = 0; row < vectors.size(); row++) {
            int room = documents.length(row) + 2 * Long.BYTES;
            bytes = bytes.length < room ? new byte[room] : bytes;
            end = documents.copy(row, bytes, 0);
            document = new String(bytes, 0, end, StandardCharsets.ISO_8859_1);
            start = skipSpace(0);
            if (document.indexOf('\\') >= 0) {
                result.set(row, bySlices(count));
            } else if (!follow(count)) {
                result.setNull(row);
            } else if (!write(result, row)) {
                result.set(row, bySlices(0));
            }
        }
    }

    /** False if the part is not of the usual kind. */
    private boolean write(Vectors.Output result, int row) {
        byte first = bytes[start];
        if (answer == Answer.KIND) {
            result.set(row, Kind.startingWith((char) first).word());
        } else if (answer == Answer.LENGTH && first == '[') {
            result.set(row, skipElements(Integer.MAX_VALUE));
        } else if (answer == Answer.HAS_KEY && first == '{') {
            result.set(row, has(steps.getLast().spelling()));
        } else if (answer == Answer.LENGTH || answer == Answer.HAS_KEY) {
            return false;
        } else if (answer == Answer.TEXT && first == 'n') {
            result.setNull(row);
        } else if (first == '"' && end - start > 1) {
            int quote = answer == Answer.TEXT ? 1 : 0;
            result.setBytes(row, bytes, start + quote, end - quote);
        } else if (flavour == Flavour.JSON || first == 't' || first == 'f' || isPlainNumber()) {
            result.setBytes(row, bytes, start, end);
        } else {
            return false;
        }
        return true;
    }

    private @Nullable Object bySlices(int count) {
        Slice part = Slice.of(new String(bytes, start, end - start, StandardCharsets.UTF_8));
        for (Step step : steps.subList(0, count)) {
            part = step.key() == null ? Extraction.element(flavour, part, step.index()) : part.member(step.key());
            if (part == null) {
                return null;
            }
        }
        return switch (answer) {
            case DOCUMENT -> flavour.document(part);
            case TEXT -> flavour.text(part);
            case KIND -> part.kind().word();
            case LENGTH -> Inspection.length(part);
            case HAS_KEY -> Containment.keys(part, 1).test(steps.getLast().key());
        };
    }

    private boolean isPlainNumber() {
        for (int at = start; at < end; at++) {
            if ((bytes[at] < '0' || bytes[at] > '9') && bytes[at] != '.') {
                return false;
            }
        }
        return true;
    }

    private boolean follow(int count) {
        for (int i = 0; i < count && start < end; i++) {
            Step step = steps.get(i);
            if (step.key() != null) {
                enter(step.spelling());
            } else if (bytes[start] == '[') {
                skipElements(step.index());
                end = afterValue(start);
            } else {
                boolean itself = flavour == Flavour.JSONB && step.index() == 0 && bytes[start] != '{';
                end = itself ? afterValue(start) : start;
            }
        }
        return start < end;
    }

    /** Goes into an array and past up to so many elements, and returns how many. */
    private int skipElements(int most) {
        int count = 0;
        for (start = skipSpace(start + 1); count < most && start < end && bytes[start] != ']'; count++) {
            int after = skipSpace(afterValue(start));
            start = after < end && bytes[after] == ',' ? skipSpace(after + 1) : end;
        }
        return count;
    }

    /** The last of a repeated key counts. */
    private void enter(String key) {
        int found = end;
        depth = 0;
        quoted = 0;
        for (int at = nextValue(key, start); at < end; at = nextValue(key, at)) {
            found = at;
        }
        start = found;
        end = afterValue(found);
    }

    private boolean has(String key) {
        depth = 0;
        quoted = 0;
        return nextValue(key, start) < end;
    }

    /** Where the key's next value starts, or else the end. It looks for the spelling, and then sees how deep that lies. */
    private int nextValue(String key, int from) {
        int at = from;
        int candidate = bytes[start] == '{' ? document.indexOf(key, at, end) : -1;
        while (candidate >= 0) {
            passOver(at, candidate);
            at = candidate;
            int colon = skipSpace(candidate + key.length());
            if (depth == 1
                    && quoted == 0
                    && colon < end
                    && bytes[colon] == ':'
                    && afterString(at) == at + key.length()) {
                return skipSpace(colon + 1);
            }
            candidate = document.indexOf(key, at + 1, end);
        }
        return end;
    }

    private void passOver(int from, int to) {
        int level = depth;
        int inside = quoted;
        for (int at = from; at < to; at++) {
            int mark = MARKS[bytes[at] & 0xff];
            inside ^= mark & 1;
            level += (mark >> 1) & (inside - 1);
        }
        depth = level;
        quoted = inside;
    }

    private int afterValue(int from) {
        int level = 0;
        int at = from;
        while (at < end) {
            byte next = bytes[at];
            if (level == 0 && (next == ',' || next == '}' || next == ']' || (next >= 0 && next <= ' '))) {
                break;
            }
            level += next == '{' || next == '[' ? 1 : next == '}' || next == ']' ? -1 : 0;
            at = next == '"' ? afterString(at) : at + 1;
        }
        return at;
    }

    private int afterString(int opening) {
        int at = opening + 1;
        while (at < end && bytes[at] != '"') {
            at++;
        }
        return Math.min(at + 1, end);
    }

    private int skipSpace(int from) {
        int at = from;
        while (at < end && bytes[at] >= 0 && bytes[at] <= ' ') {
            at++;
        }
        return at;
    }
}
