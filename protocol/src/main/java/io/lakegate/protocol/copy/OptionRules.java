package io.lakegate.protocol.copy;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.copy.CopyOptions.DataFormat;
import io.lakegate.protocol.copy.CopyOptions.Header;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Which COPY options exist and go together. The checks run in PostgreSQL's order, so the same fault is named. */
final class OptionRules {
    private static final Set<String> NAMES = Set.of(
            "format",
            "freeze",
            "delimiter",
            "null",
            "header",
            "quote",
            "escape",
            "force_quote",
            "force_not_null",
            "force_null",
            "encoding");
    private static final String TEXT_ESCAPE_CHARACTERS = "\\.abcdefghijklmnopqrstuvwxyz0123456789";

    private final Map<String, CopyOption> given = new HashMap<>();
    private final boolean from;

    OptionRules(List<CopyOption> options, boolean from) {
        this.from = from;
        for (CopyOption option : options) {
            if (!NAMES.contains(option.name())) {
                throw new SqlException(SqlState.SYNTAX_ERROR, "option \"%s\" not recognized".formatted(option.name()));
            }
            if (given.put(option.name(), option) != null) {
                throw new SqlException(SqlState.SYNTAX_ERROR, "conflicting or redundant options");
            }
        }
    }

    CopyOptions resolve() {
        DataFormat format = format();
        Header header = header();
        boolean csv = format == DataFormat.CSV;
        if (format == DataFormat.BINARY) {
            refuse(has("delimiter"), SqlState.SYNTAX_ERROR, "cannot specify DELIMITER in BINARY mode");
            refuse(has("null"), SqlState.SYNTAX_ERROR, "cannot specify NULL in BINARY mode");
        }
        String delimiter = text("delimiter", csv ? "," : "\t");
        String nullText = text("null", csv ? "" : "\\N");
        String quote = text("quote", "\"");
        String escape = text("escape", quote);

        requireOneByte("delimiter", delimiter);
        invalid(hasLineBreak(delimiter), "COPY delimiter cannot be newline or carriage return");
        invalid(hasLineBreak(nullText), "COPY null representation cannot use newline or carriage return");
        invalid(
                !csv && TEXT_ESCAPE_CHARACTERS.contains(delimiter),
                "COPY delimiter cannot be \"%s\"".formatted(delimiter));
        unsupported(format == DataFormat.BINARY && header != Header.ABSENT, "cannot specify HEADER in BINARY mode");
        unsupported(!csv && has("quote"), "COPY quote available only in CSV mode");
        requireOneByte("quote", quote);
        invalid(csv && delimiter.equals(quote), "COPY delimiter and quote must be different");
        unsupported(!csv && has("escape"), "COPY escape available only in CSV mode");
        requireOneByte("escape", escape);
        unsupported(!csv && has("force_quote"), "COPY force quote available only in CSV mode");
        unsupported(from && has("force_quote"), "COPY force quote only available using COPY TO");
        unsupported(!csv && has("force_not_null"), "COPY force not null available only in CSV mode");
        unsupported(!from && has("force_not_null"), "COPY force not null only available using COPY FROM");
        unsupported(!csv && has("force_null"), "COPY force null available only in CSV mode");
        unsupported(!from && has("force_null"), "COPY force null only available using COPY FROM");
        unsupported(nullText.contains(delimiter), "COPY delimiter must not appear in the NULL specification");
        unsupported(csv && nullText.contains(quote), "CSV quote character must not appear in the NULL specification");

        CopyOption forceQuote = given.get("force_quote");
        boolean quoteAll = forceQuote != null && "*".equals(forceQuote.value());
        return new CopyOptions(
                format,
                (byte) delimiter.charAt(0),
                nullText,
                header,
                (byte) quote.charAt(0),
                (byte) escape.charAt(0),
                quoteAll,
                quoteAll ? List.of() : columns("force_quote"),
                columns("force_not_null"),
                columns("force_null"),
                Encodings.named(text("encoding", "UTF8")),
                freeze());
    }

    private DataFormat format() {
        String name = text("format", "text");
        return switch (name) {
            case "text" -> DataFormat.TEXT;
            case "csv" -> DataFormat.CSV;
            case "binary" -> DataFormat.BINARY;
            default ->
                throw new SqlException(
                        SqlState.INVALID_PARAMETER_VALUE, "COPY format \"%s\" not recognized".formatted(name));
        };
    }

    private Header header() {
        return switch (flag("header")) {
            case "true", "on", "1" -> Header.PRESENT;
            case "false", "off", "0" -> Header.ABSENT;
            case "match" -> {
                unsupported(!from, "cannot use \"match\" with HEADER in COPY TO");
                yield Header.MATCH;
            }
            default -> throw new SqlException(SqlState.SYNTAX_ERROR, "header requires a Boolean value or \"match\"");
        };
    }

    private boolean freeze() {
        return switch (flag("freeze")) {
            case "true", "on", "1" -> true;
            case "false", "off", "0" -> false;
            default -> throw new SqlException(SqlState.SYNTAX_ERROR, "freeze requires a Boolean value");
        };
    }

    private String flag(String name) {
        CopyOption option = given.get(name);
        if (option == null) {
            return "false";
        }
        if (option.value() == null) {
            return option.columns() == null ? "true" : "";
        }
        return option.value().toLowerCase(Locale.ROOT);
    }

    private String text(String name, String fallback) {
        CopyOption option = given.get(name);
        if (option == null) {
            return fallback;
        }
        if (option.value() == null) {
            throw new SqlException(SqlState.SYNTAX_ERROR, name + " requires a parameter");
        }
        return option.value();
    }

    private List<String> columns(String name) {
        CopyOption option = given.get(name);
        if (option == null) {
            return List.of();
        }
        if (option.columns() == null) {
            throw new SqlException(
                    SqlState.INVALID_PARAMETER_VALUE,
                    "argument to option \"%s\" must be a list of column names".formatted(name));
        }
        return List.copyOf(option.columns());
    }

    private boolean has(String name) {
        return given.containsKey(name);
    }

    private static boolean hasLineBreak(String text) {
        return text.contains("\n") || text.contains("\r");
    }

    private static void requireOneByte(String name, String text) {
        unsupported(
                text.getBytes(StandardCharsets.UTF_8).length != 1,
                "COPY %s must be a single one-byte character".formatted(name));
    }

    private static void invalid(boolean fault, String message) {
        refuse(fault, SqlState.INVALID_PARAMETER_VALUE, message);
    }

    private static void unsupported(boolean fault, String message) {
        refuse(fault, SqlState.FEATURE_NOT_SUPPORTED, message);
    }

    private static void refuse(boolean fault, SqlState state, String message) {
        if (fault) {
            throw new SqlException(state, message);
        }
    }
}
