package io.lakegate.worker.sql.lex;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;

/** The text that DuckDB gets. It maps back to the client's text, so that an error points at what the client wrote. */
public record MappedSql(String clientText, String text, List<Piece> pieces) {
    /** From {@code at} on, the text is a copy of the client's from {@code origin} on, or stands for what is there. */
    record Piece(int at, int origin, boolean copied) {}

    /** The index in the client's text for an index in DuckDB's. */
    public OptionalInt origin(int index) {
        return pieces.reversed().stream()
                .filter(piece -> piece.at() <= index)
                .mapToInt(piece -> piece.copied() ? piece.origin() + index - piece.at() : piece.origin())
                .limit(1)
                .filter(origin -> origin >= 0)
                .findFirst();
    }

    public static final class Builder {
        private final String clientText;
        private final StringBuilder text = new StringBuilder();
        private final List<Piece> pieces = new ArrayList<>();

        public Builder(String clientText) {
            this.clientText = clientText;
        }

        public Builder copy(int start, int end) {
            pieces.add(new Piece(text.length(), start, true));
            text.append(clientText, start, end);
            return this;
        }

        /** Adds text of our own, which stands for the client's text at {@code origin}, unless that is negative. */
        public Builder add(String own, int origin) {
            Piece last = pieces.isEmpty() ? null : pieces.getLast();
            if (last == null || last.copied() || last.origin() != origin) {
                pieces.add(new Piece(text.length(), origin, false));
            }
            text.append(own);
            return this;
        }

        int length() {
            return text.length();
        }

        public MappedSql build() {
            return new MappedSql(clientText, text.toString(), pieces);
        }
    }
}
