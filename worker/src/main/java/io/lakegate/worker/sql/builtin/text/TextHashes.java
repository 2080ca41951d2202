package io.lakegate.worker.sql.builtin.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.worker.sql.rules.RuleBook;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** hashtext, from which clients make the keys of advisory locks: PostgreSQL's variant of Bob Jenkins's lookup3. */
final class TextHashes {
    private static final int START = 0x9e3779b9 + 3_923_095;
    private static final int CHUNK = 3 * Integer.BYTES;
    private static final int[] MIXING = {4, 6, 8, 16, 19, 4};
    private static final int[] FINISHING = {14, 11, 25, 16, 4, 14, 24};

    private TextHashes() {}

    static void addTo(RuleBook rules) {
        rules.java("hashtext(text)", a -> (int) hash(a.text(0), 0));
        rules.java("hashtextextended(text,int8)", a -> hash(a.text(0), a.integer(1)));
    }

    private static long hash(String text, long seed) {
        byte[] bytes = text.getBytes(UTF_8);
        int[] state = new int[3];
        Arrays.fill(state, START + bytes.length);
        if (seed != 0) {
            state[0] += (int) (seed >>> Integer.SIZE);
            state[1] += (int) seed;
            mix(state);
        }
        ByteBuffer words = ByteBuffer.wrap(Arrays.copyOf(bytes, (bytes.length / CHUNK + 1) * CHUNK))
                .order(ByteOrder.LITTLE_ENDIAN);
        while (words.hasRemaining()) {
            boolean last = words.remaining() == CHUNK;
            state[0] += words.getInt();
            state[1] += words.getInt();
            state[2] += words.getInt() << (last ? Byte.SIZE : 0);
            if (!last) {
                mix(state);
            }
        }
        for (int round = 0; round < FINISHING.length; round++) {
            int other = state[(round + 1) % 3];
            state[(round + 2) % 3] = (state[(round + 2) % 3] ^ other) - Integer.rotateLeft(other, FINISHING[round]);
        }
        return (long) state[1] << Integer.SIZE | Integer.toUnsignedLong(state[2]);
    }

    private static void mix(int[] state) {
        for (int round = 0; round < MIXING.length; round++) {
            int other = state[(round + 2) % 3];
            state[round % 3] = (state[round % 3] - other) ^ Integer.rotateLeft(other, MIXING[round]);
            state[(round + 2) % 3] += state[(round + 1) % 3];
        }
    }
}
