package io.lakegate.worker.sql.builtin.json;

import static java.util.stream.Collectors.joining;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.input.JsonInput;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.Rule;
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
                    a -> columnText(flavour, a.text(0), a.text(1), a.bool(2), a.integer(3) > 0));
            rules.add(flavour.named("column(%)"), call -> column(flavour, call, text));
            Rule populate = call -> populated(flavour, call, call.argument(0), call.argument(1));
            rules.add(flavour.named("%_populate_record(*)"), populate);
            rules.add(flavour.named("%_populate_recordset(*)"), call -> populatedSet(flavour, call));
        }
    }

    /** The row travels beside each object, since a lambda cannot see the columns of a lateral join. */
    private static Value populatedSet(Flavour flavour, Invocation call) {
        Value base = call.argument(0);
        Value objects = call.call(flavour.named("%_array_elements"), call.argument(1));
        Value row = populated(flavour, call, Value.of(base.type(), "_pair[2]"), Value.of(objects.type(), "_pair[1]"));
        final String rows = "list_transform(list_zip($1, repeat([$2], len($1))), lambda _pair: $3)";
        return Value.of(row.type(), rows, objects, base, row);
    }

    /** The row, with the object's members in place of the fields that they name. */
    private static Value populated(Flavour flavour, Invocation call, Value base, Value object) {
        if (!base.type().is(BaseType.RECORD) || base.type().fields().isEmpty()) {
            throw SqlState.DATATYPE_MISMATCH.error("first argument of %s must be a row type", call.name());
        }
        Value kind = call.call(flavour.named("%_typeof"), object);
        List<Sql> fields = new ArrayList<>();
        List<SqlType.Field> types = new ArrayList<>();
        for (SqlType.Field field : base.type().fields()) {
            Value member = call.call("->", object, Constants.text(field.name()));
            Value column = call.typing().column(object, field);
            Sql given = Sql.of("$1 <> 'object' OR $2 IS NOT NULL", kind, member);
            Value old = Value.of(field.type(), "struct_extract($1, $2)", base, Sql.literal(field.name()));
            boolean packed = column.type().isPacked() || old.type().isPacked();
            Value kept = packed ? old.packed() : old;
            types.add(packed ? new SqlType.Field(field.name(), kept.type()) : field);
            fields.add(Sql.of(
                    "$1 := CASE WHEN $2 THEN $3 ELSE $4 END",
                    Sql.name(field.name()),
                    given,
                    packed ? column.packed() : column,
                    kept));
        }
        return Value.of(SqlType.record(types), "struct_pack($1)", Sql.list(fields));
    }

    private static Value column(Flavour flavour, Invocation call, JavaCall text) {
        SqlType type = call.result();
        boolean document = type.base() == BaseType.JSON || type.base() == BaseType.JSONB;
        Optional<String> known = call.constantText(0).filter(_ -> type.isArray());
        if (known.isPresent()) {
            // As a literal, the array has its own number of dimensions.
            String literal =
                    columnText(flavour, known.get(), call.constantText(1).orElseThrow(), document, true);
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
            String found = object.kind().word();
            throw SqlState.INVALID_PARAMETER_VALUE.error(
                    "cannot make a record of a JSON %s: it must be an object", found);
        }
        Slice member = object.member(key);
        if (member == null || !isArray) {
            return scalar(flavour, member, asDocument);
        }
        return switch (member.kind()) {
            case NULL, STRING -> flavour.text(member);
            case ARRAY -> arrayLiteral(flavour, member, asDocument);
            default -> throw SqlState.INVALID_TEXT_REPRESENTATION.error("expected JSON array for key \"%s\"", key);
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
