package io.lakegate.worker.sql.builtin.json;

import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Vectors;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes the member that constant keys lead to out of a vector of documents, working on their bytes. A document with an escape is left to {@link Slice}.
 */
final class MemberScan {
    private final Flavour flavour;
    private final boolean asText;
    private final List<String> keys = new ArrayList<>();
    private final List<byte[]> spellings = new ArrayList<>();
    private byte[] bytes = new byte[0];

    /** The part of the document that has been reached. */
    private int start;

    private int end;

    private MemberScan(Flavour flavour, boolean asText, Vectors vectors) {
        this.flavour = flavour;
        this.asText = asText;
        for (int i = 1; i < vectors.arguments().size(); i++) {
            keys.add(vectors.constantText(i));
            spellings.add(keys.getLast().getBytes(StandardCharsets.UTF_8));
        }
    }

    /** Its arguments are the document and the keys. */
    static JavaCall define(RuleBook rules, Flavour flavour, boolean asText) {
        return rules.defineVector(
                flavour.named(asText ? "%_member_text" : "%_member"),
                vectors -> new MemberScan(flavour, asText, vectors).run(vectors));
    }

    private void run(Vectors vectors) {
        Vectors.Input documents = vectors.argument(0);
        Vectors.Output result = vectors.result();
        for (int row = 0; row < vectors.size(); row++) {
            int room = documents.length(row) + 2 * Long.BYTES;
            bytes = bytes.length < room ? new byte[room] : bytes;
            end = documents.copy(row, bytes, 0);
            start = skipSpace(0);
            if (hasEscape()) {
                result.set(row, answer(keys));
            } else if (!follow() || (asText && bytes[start] == 'n')) {
                result.setNull(row);
            } else if (bytes[start] == '"' && end - start > 1) {
                int quote = asText ? 1 : 0;
                result.setBytes(row, bytes, start + quote, end - quote);
            } else if (flavour == Flavour.JSON || isNatural()) {
                result.setBytes(row, bytes, start, end);
            } else {
                result.set(row, answer(List.of()));
            }
        }
    }

    private @Nullable String answer(List<String> path) {
        Slice part = Slice.of(new String(bytes, start, end - start, StandardCharsets.UTF_8));
        for (String key : path) {
            part = part == null ? null : part.member(key);
        }
        return asText ? flavour.text(part) : flavour.document(part);
    }

    private boolean hasEscape() {
        boolean found = false;
        for (int at = start; at < end; at++) {
            found |= bytes[at] == '\\';
        }
        return found;
    }

    private boolean isNatural() {
        for (int at = start; at < end; at++) {
            if (bytes[at] < '0' || bytes[at] > '9') {
                return false;
            }
        }
        return true;
    }

    private boolean follow() {
        for (byte[] key : spellings) {
            if (!enter(key)) {
                return false;
            }
        }
        return start < end;
    }

    /** The last of a repeated key counts. */
    private boolean enter(byte[] key) {
        int foundStart = 0;
        int foundEnd = 0;
        int at = start < end && bytes[start] == '{' ? skipSpace(start + 1) : end;
        while (at < end && bytes[at] == '"') {
            int afterKey = afterString(at);
            int from = skipSpace(skipSpace(afterKey) + 1);
            int after = afterValue(from);
            if (afterKey - at - 2 == key.length && Arrays.equals(bytes, at + 1, afterKey - 1, key, 0, key.length)) {
                foundStart = from;
                foundEnd = after;
            }
            at = skipSpace(skipSpace(after) + 1);
        }
        start = foundStart;
        end = foundEnd;
        return start < end;
    }

    private int afterValue(int from) {
        int depth = 0;
        int at = from;
        while (at < end) {
            byte next = bytes[at];
            if (depth == 0 && (next == ',' || next == '}' || (next >= 0 && next <= ' '))) {
                break;
            }
            depth += next == '{' || next == '[' ? 1 : next == '}' || next == ']' ? -1 : 0;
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
