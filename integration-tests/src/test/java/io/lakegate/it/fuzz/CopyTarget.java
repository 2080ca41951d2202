package io.lakegate.it.fuzz;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.copy.CopyOptions;
import io.lakegate.protocol.copy.RowReader;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.Commands;
import io.lakegate.worker.sql.lex.Lexer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/** The first byte picks the options, and the second the size of the pieces, which must make no difference to the rows. */
public final class CopyTarget {
    static final List<CopyOptions> OPTIONS = Stream.of(
                    "FORMAT binary",
                    "FORMAT text",
                    "FORMAT text, HEADER match, DELIMITER ',', NULL ''",
                    "FORMAT text, ENCODING 'SJIS'",
                    "FORMAT csv",
                    "FORMAT csv, HEADER match, ESCAPE '\\', FORCE_NULL (a), FORCE_NOT_NULL (b)",
                    "FORMAT csv, HEADER, DELIMITER ';', ENCODING 'WIN1252'",
                    "FORMAT csv, ENCODING 'GBK'")
            .map(options -> Lexer.statements("COPY t FROM STDIN (" + options + ")"))
            .map(statements -> ((Command.CopyIn) Commands.parse(statements.getFirst())).options())
            .toList();

    private CopyTarget() {}

    public static void fuzzerTestOneInput(byte[] input) {
        if (input.length < 2) {
            return;
        }
        Verdict.on(() -> {
            List<String> whole = read(input, input.length);
            List<String> cut = read(input, (input[1] & 0xff) + 1);
            if (!whole.equals(cut)) {
                throw new AssertionError("whole it is " + whole + ", and in pieces " + cut);
            }
        });
    }

    private static List<String> read(byte[] input, int piece) {
        RowReader reader = RowReader.of(OPTIONS.get((input[0] & 0xff) % OPTIONS.size()), List.of("a", "b"));
        List<String> seen = new ArrayList<>();
        try {
            for (int at = 2; at < input.length; at += piece) {
                reader.feed(ByteBuffer.wrap(input, at, Math.min(piece, input.length - at)));
                takeRows(reader, seen);
            }
            reader.endInput();
            takeRows(reader, seen);
        } catch (SqlException refusal) {
            reader.rowText();
            seen.add(refusal.state() + " in line " + reader.line());
        }
        return seen;
    }

    private static void takeRows(RowReader reader, List<String> seen) {
        while (reader.next()) {
            seen.add("line " + reader.line() + " " + reader.rowText());
            for (int field = 0; field < reader.fieldCount(); field++) {
                seen.add(
                        reader.isNull(field)
                                ? "null"
                                : HexFormat.of()
                                        .formatHex(reader.bytes(field), reader.start(field), reader.end(field)));
            }
        }
    }
}
