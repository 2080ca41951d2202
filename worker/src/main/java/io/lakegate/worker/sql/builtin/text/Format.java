package io.lakegate.worker.sql.builtin.text;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.syntax.Keywords;
import io.lakegate.worker.sql.types.SqlType;
import org.jspecify.annotations.Nullable;

/** One call of format, whose arguments are all text. A specifier is %[position$][-][width or *[position$]]type. */
final class Format {
    private final Arguments arguments;
    private final String template;
    private int at;
    private int next = 1;

    Format(Arguments arguments) {
        this.arguments = arguments;
        template = arguments.text(0);
    }

    String run() {
        StringBuilder out = new StringBuilder();
        while (at < template.length()) {
            char letter = template.charAt(at++);
            if (letter != '%' || accept('%')) {
                out.append(letter);
            } else {
                out.append(specifier());
                Operands.checkedLength(out.length());
            }
        }
        return out.toString();
    }

    private String specifier() {
        int position = position();
        boolean left = false;
        while (accept('-')) {
            left = true;
        }
        long width = accept('*') ? width(take(position())) : number();
        int type = peek();
        if ("sIL".indexOf(type) < 0) {
            throw SqlState.INVALID_PARAMETER_VALUE.error(
                    "unrecognized format() type specifier \"%s\"", Character.toString(type));
        }
        at++;
        String text = converted(type, take(position));
        String padding = " ".repeat(Operands.checkedLength(Math.abs(width) - StringTypes.length(text)));
        return left || width < 0 ? text + padding : padding + text;
    }

    private static String converted(int type, @Nullable String value) {
        if (value == null && type == 'I') {
            throw SqlState.NULL_VALUE_NOT_ALLOWED.error("null values cannot be formatted as an SQL identifier");
        }
        if (value == null) {
            return type == 'L' ? "NULL" : "";
        }
        return type == 'L' ? Quotes.literal(value) : type == 'I' ? Keywords.quoteIfNeeded(value) : value;
    }

    private long width(@Nullable String value) {
        Datum width =
                value == null ? new Datum.Int(0) : Constants.read(SqlType.INT4.onWire(), value, arguments.style());
        return ((Datum.Int) width).value();
    }

    /** Zero if none is given. */
    private int position() {
        int start = at;
        int number = number();
        if (at == start || !accept('$')) {
            at = start;
            return 0;
        }
        if (number == 0) {
            throw SqlState.INVALID_PARAMETER_VALUE.error(
                    "format specifies argument 0, but arguments are numbered from 1");
        }
        return number;
    }

    private int number() {
        int number = 0;
        while (peek() >= '0' && peek() <= '9') {
            number = Math.addExact(Math.multiplyExact(number, 10), template.charAt(at++) - '0');
        }
        return number;
    }

    private @Nullable String take(int position) {
        int index = position == 0 ? next : position;
        if (index >= arguments.count()) {
            throw SqlState.INVALID_PARAMETER_VALUE.error("too few arguments for format()");
        }
        next = index + 1;
        return arguments.isNull(index) ? null : arguments.text(index);
    }

    private boolean accept(char wanted) {
        boolean found = peek() == wanted;
        at += found ? 1 : 0;
        return found;
    }

    private int peek() {
        if (at == template.length()) {
            throw SqlState.INVALID_PARAMETER_VALUE.error("unterminated format() type specifier");
        }
        return template.codePointAt(at);
    }
}
