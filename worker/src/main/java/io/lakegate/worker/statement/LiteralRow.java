package io.lakegate.worker.statement;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.message.Column;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.result.EncodedRows;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** The answer to a SELECT of nothing but integers and strings, with which pools and probes test a connection. */
record LiteralRow(List<Token> literals, List<Column> columns) {
    /** For a statement that names nothing, and that the translator has accepted. */
    static Optional<LiteralRow> of(Source source, List<Column> columns) {
        List<Token> literals = source.tokens().stream()
                .filter(token -> !token.isName() && !token.is(",") && token.kind() != Token.Kind.END)
                .toList();
        boolean isPlain = !literals.isEmpty()
                && literals.size() == columns.size()
                && IntStream.range(0, literals.size())
                        .allMatch(i -> isPlain(literals.get(i), columns.get(i).type()));
        return isPlain ? Optional.of(new LiteralRow(literals, columns)) : Optional.empty();
    }

    private static boolean isPlain(Token literal, PgType type) {
        return switch (type.base()) {
            case INT4, INT8 ->
                literal.kind() == Token.Kind.NUMBER && literal.value().chars().allMatch(c -> c >= '0' && c <= '9');
            case TEXT -> literal.kind() == Token.Kind.STRING;
            default -> false;
        };
    }

    EncodedRows encode(List<Format> formats) {
        WireBuffer row = new WireBuffer();
        int length = row.beginMessage('D');
        row.putShort(literals.size());
        for (int i = 0; i < literals.size(); i++) {
            String literal = literals.get(i).value();
            BaseType type = columns.get(i).type().base();
            if (type == BaseType.TEXT || formats.get(i) == Format.TEXT) {
                byte[] text =
                        (type == BaseType.TEXT ? literal : Long.toString(Long.parseLong(literal))).getBytes(UTF_8);
                row.putInt(text.length).putBytes(text);
            } else if (type == BaseType.INT4) {
                row.putInt(Integer.BYTES).putInt(Integer.parseInt(literal));
            } else {
                row.putInt(Long.BYTES).putLong(Long.parseLong(literal));
            }
        }
        row.endMessage(length);
        return new EncodedRows(List.of(Arrays.copyOf(row.array(), row.size())), 1);
    }
}
