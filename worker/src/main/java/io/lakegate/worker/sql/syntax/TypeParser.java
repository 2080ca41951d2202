package io.lakegate.worker.sql.syntax;

import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Reads type names. */
public final class TypeParser {
    static final Set<String> INTERVAL_FIELDS = Set.of("year", "month", "day", "hour", "minute", "second");
    private static final int FLOAT4_BITS = 24;

    private final TokenCursor in;
    private final List<Integer> modifiers = new ArrayList<>();
    private boolean simple = true;

    private TypeParser(TokenCursor in) {
        this.in = in;
    }

    public static TypeName parse(TokenCursor in) {
        return new TypeParser(in).type(true);
    }

    /** For {@code type 'text'}, where an interval's fields follow the text, and a char has no default length. */
    static TypeName beforeLiteral(TokenCursor in) {
        return new TypeParser(in).type(false);
    }

    /** The type with the fields that follow an interval literal. */
    static TypeName withFields(TypeName interval, TokenCursor in) {
        TypeParser parser = new TypeParser(in);
        parser.modifiers.addAll(interval.modifiers());
        String fields = parser.intervalFields();
        return new TypeName("interval", parser.modifiers, fields, 0, true, interval.span(), interval.at());
    }

    private TypeName type(boolean whole) {
        int from = in.index();
        int at = in.peek().start();
        String name = in.peek().kind() == Token.Kind.WORD && !in.peek(1).is(".") ? standardName(whole) : catalogName();
        String fields = whole && name.equals("interval") ? intervalFields() : "";
        int dimensions = 0;
        while (whole && (in.at("[") || in.at("array"))) {
            in.accept("array");
            if (in.accept("[")) {
                if (in.peek().kind() == Token.Kind.NUMBER) {
                    in.next();
                }
                in.expect("]");
            }
            dimensions++;
        }
        return new TypeName(name, modifiers, fields, dimensions, simple, new Span(from, in.index()), at);
    }

    private String catalogName() {
        List<String> parts = in.qualifiedName();
        readModifiers();
        return parts.size() == 2 && parts.getFirst().equals("pg_catalog") ? parts.getLast() : String.join(".", parts);
    }

    private String standardName(boolean whole) {
        if (!Keywords.namesFunction(in.peek()) && !in.at("union")) {
            throw in.syntaxError();
        }
        if (in.accept("double", "precision")) {
            return "float8";
        }
        in.accept("national");
        String word = in.next().value();
        boolean varying = Set.of("character", "char", "nchar", "bit").contains(word) && in.accept("varying");
        readModifiers();
        return switch (word) {
            case "int", "integer" -> "int4";
            case "smallint" -> "int2";
            case "bigint" -> "int8";
            case "real" -> "float4";
            case "float" -> !modifiers.isEmpty() && modifiers.removeFirst() <= FLOAT4_BITS ? "float4" : "float8";
            case "decimal", "dec" -> "numeric";
            case "boolean" -> "bool";
            case "character", "char", "nchar" -> varying ? "varchar" : fixedLength("bpchar", whole);
            case "bit" -> varying ? "varbit" : fixedLength("bit", whole);
            case "timestamp", "time" -> {
                in.accept("without", "time", "zone");
                yield in.accept("with", "time", "zone") ? word + "tz" : word;
            }
            default -> word;
        };
    }

    private String fixedLength(String name, boolean whole) {
        if (whole && modifiers.isEmpty()) {
            modifiers.add(1);
        }
        return name;
    }

    private void readModifiers() {
        if (!in.at("(")) {
            return;
        }
        int open = in.index();
        in.skip();
        int sign = 1;
        for (Token token : in.source().tokens().subList(open + 1, in.index() - 1)) {
            if (token.kind() == Token.Kind.NUMBER && token.value().matches("\\d{1,9}")) {
                modifiers.add(sign * Integer.parseInt(token.value()));
            } else if (!token.is(",") && !token.is("-")) {
                simple = false;
            }
            sign = token.is("-") ? -1 : 1;
        }
    }

    private String intervalFields() {
        if (!in.atWord(INTERVAL_FIELDS)) {
            return "";
        }
        String fields = in.next().value();
        if (in.at("to") && INTERVAL_FIELDS.contains(in.peek(1).value())) {
            fields += " " + in.next().value() + " " + in.next().value();
        }
        readModifiers();
        return fields;
    }
}
