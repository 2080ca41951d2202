package io.lakegate.worker.sql.builtin.json;

import static java.util.stream.Collectors.joining;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.input.JsonInput;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An object's members as the columns of a row. Each becomes the text that its column's type then reads. */
final class Records {
    private Records() {}

    static void addTo(RuleBook rules) {
        for (Flavour flavour : Flavour.values()) {
            JavaCall text = rules.define(
                    flavour.named("%_column"),
                    arguments -> columnText(
                            flavour,
                            arguments.text(0),
                            arguments.text(1),
                            arguments.bool(2),
                            arguments.integer(3) > 0));
            rules.add(flavour.named("column(%)"), call -> column(flavour, call, text));
            rules.add(
                    flavour.named("%_populate_record(*)"),
                    call -> populated(flavour, call, call.argument(0), call.argument(1)));
            rules.add(flavour.named("%_populate_recordset(*)"), call -> populatedSet(flavour, call));
        }
    }

    /** The row travels beside each object, since a lambda cannot see the columns of a lateral join. */
    private static Value populatedSet(Flavour flavour, Invocation call) {
        Value base = call.argument(0);
        Value objects = call.call(flavour.named("%_array_elements"), call.argument(1));
        Value row = populated(flavour, call, Value.of(base.type(), "_pair[2]"), Value.of(objects.type(), "_pair[1]"));
        return Value.of(
                row.type(),
                "list_transform(list_zip($1, repeat([$2], len($1))), lambda _pair: $3)",
                objects,
                base,
                row);
    }

    /** The row, with the object's members in place of the fields that they name. */
    private static Value populated(Flavour flavour, Invocation call, Value base, Value object) {
        if (!base.type().is(BaseType.RECORD) || base.type().fields().isEmpty()) {
            throw new SqlException(
                    SqlState.DATATYPE_MISMATCH, "first argument of %s must be a row type".formatted(call.name()));
        }
        Value kind = call.call(flavour.named("%_typeof"), object);
        List<Sql> fields = new ArrayList<>();
        for (SqlType.Field field : base.type().fields()) {
            fields.add(Sql.of(
                    "$1 := CASE WHEN $2 <> 'object' OR $3 IS NOT NULL THEN $4 ELSE struct_extract($5, $6) END",
                    Sql.name(field.name()),
                    kind,
                    call.call("->", object, Constants.text(field.name())),
                    call.typing().column(object, field),
                    base,
                    Sql.literal(field.name())));
        }
        return Value.of(base.type(), "struct_pack($1)", Sql.list(fields));
    }

    private static Value column(Flavour flavour, Invocation call, JavaCall text) {
        SqlType type = call.result();
        boolean document = type.base() == BaseType.JSON || type.base() == BaseType.JSONB;
        Optional<String> known = call.argument(0).constantText().filter(_ -> type.isArray());
        if (known.isPresent()) {
            // As a literal, the array has its own number of dimensions.
            String literal = columnText(
                    flavour, known.get(), call.argument(1).constantText().orElseThrow(), document, true);
            return call.cast(literal == null ? Value.NULL : Value.untyped(literal), type);
        }
        Value asDocument = Value.of(Sql.bool(document), SqlType.BOOL);
        Value dimensions = Constants.integer(type.dimensions());
        return call.cast(text.of(SqlType.TEXT, call.argument(0), call.argument(1), asDocument, dimensions), type);
    }

    private static @Nullable String columnText(
            Flavour flavour, String json, String key, boolean asDocument, boolean isArray) {
        Slice object = Slice.of(JsonInput.checked(json));
        if (object.kind() != Kind.OBJECT) {
            throw SqlException.invalidParameter("cannot make a record of a JSON %s: it must be an object"
                    .formatted(object.kind().word()));
        }
        Slice member = object.member(key);
        if (member == null || !isArray) {
            return scalar(flavour, member, asDocument);
        }
        return switch (member.kind()) {
            case NULL, STRING -> flavour.text(member);
            case ARRAY -> arrayLiteral(flavour, member, asDocument);
            default ->
                throw new SqlException(
                        SqlState.INVALID_TEXT_REPRESENTATION, "expected JSON array for key \"%s\"".formatted(key));
        };
    }

    private static @Nullable String scalar(Flavour flavour, @Nullable Slice value, boolean asDocument) {
        return asDocument && value != null && value.kind() != Kind.NULL ? flavour.document(value) : flavour.text(value);
    }

    private static String arrayLiteral(Flavour flavour, Slice value, boolean asDocument) {
        if (value.kind() == Kind.ARRAY) {
            return value.elements().stream()
                    .map(element -> arrayLiteral(flavour, element, asDocument))
                    .collect(joining(",", "{", "}"));
        }
        String text = scalar(flavour, value, asDocument);
        return text == null ? "NULL" : '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
}
