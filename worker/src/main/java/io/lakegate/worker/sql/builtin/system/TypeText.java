package io.lakegate.worker.sql.builtin.system;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Keywords;
import io.lakegate.worker.sql.syntax.TypeName;
import io.lakegate.worker.sql.syntax.TypeParser;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Types by name, both ways: the built-in ones, and the row type that each relation has. */
public final class TypeText {
    private static final int VARIABLE_HEADER = 4;
    private static final int ANY_PRECISION = 0xffff;
    private static final List<String> FIELDS = List.of("year", "month", "day", "hour", "minute", "second");
    private static final List<Integer> FIELD_BITS = List.of(1 << 2, 1 << 1, 1 << 3, 1 << 10, 1 << 11, 1 << 12);

    private TypeText() {}

    /** As {@code format_type} gives it. Without a modifier, the name need not read back as the same type. */
    static Optional<String> format(Catalog catalog, long oid, @Nullable Integer modifier) {
        PgType own = PgType.withOid((int) oid).orElse(null);
        if (own != null) {
            return Optional.of(
                    modifier == null ? own.sqlName() : format(new PgType(own.base(), own.array(), modifier)));
        }
        BuiltIns.Row row = BuiltIns.TYPES.withOid(oid).orElse(null);
        if (row != null && row.name().startsWith("_") && row.number("typelem") != 0) {
            return Optional.of(format(catalog, row.number("typelem"), modifier).orElseThrow() + "[]");
        }
        if (row != null) {
            String schema = BuiltIns.isVisible(catalog, row) ? "" : BuiltIns.schemaOf(row) + ".";
            return Optional.of(schema + Keywords.quoteIfNeeded(row.name()));
        }
        return catalog.type(oid)
                .map(catalog::nameOf)
                .or(() -> catalog.type(oid - 1).map(type -> catalog.nameOf(type) + "[]"))
                .or(() -> relationOf(catalog, oid)
                        .map(table -> catalog.nameOf(table) + (oid == Oids.arrayType(table.oid()) ? "[]" : "")));
    }

    /** If a stored expression ends in an enum's label, its type gets the name that this search path needs. */
    static String shownLabel(Catalog catalog, String expression) {
        for (Relation type : catalog.schemas().types()) {
            for (String brackets : List.of("", "[]")) {
                String stored = type.asEnum().sqlName() + brackets;
                if (expression.endsWith("'::" + stored)) {
                    String rest = expression.substring(0, expression.length() - stored.length());
                    return rest + catalog.nameOf(type) + brackets;
                }
            }
        }
        return expression;
    }

    /** The expression of a domain's check. */
    public static String condition(Constraint check, boolean pretty) {
        return Objects.requireNonNull(check.shown()).text(pretty, _ -> "VALUE");
    }

    /** As a column of this type is declared. */
    public static String format(PgType type) {
        String brackets = type.array() ? "[]" : "";
        return type.enumeration() != null ? type.sqlName() : scalar(type.base(), type.modifier()) + brackets;
    }

    private static String scalar(BaseType base, int modifier) {
        String name = base.sqlName();
        if (modifier < 0) {
            // Alone, the words character and bit would mean a length of one.
            return base == BaseType.BPCHAR ? "bpchar" : base == BaseType.BIT ? "\"bit\"" : name;
        }
        int size = modifier - VARIABLE_HEADER;
        return switch (base) {
            case BOOL, INT2, INT4, INT8, FLOAT4, FLOAT8 -> name;
            case VARCHAR, BPCHAR -> size > 0 ? name + "(" + size + ")" : name;
            case NUMERIC -> size < 0 ? name : "numeric(%d,%d)".formatted(size >> 16, ((size & 0x7ff) ^ 1024) - 1024);
            case TIME, TIMETZ, TIMESTAMP, TIMESTAMPTZ -> name.replaceFirst(" ", "(" + modifier + ") ");
            case INTERVAL -> (name + " " + intervalFields(modifier)).strip() + intervalPrecision(modifier);
            default -> name + "(" + modifier + ")";
        };
    }

    /** The fields are such as "day to second", or empty. The precision is -1 if none is given. */
    public static int intervalModifier(String fields, int precision) {
        List<String> ends = List.of(fields.split(" to ", -1));
        IntStream range = IntStream.rangeClosed(FIELDS.indexOf(ends.getFirst()), FIELDS.indexOf(ends.getLast()));
        int bits = fields.isEmpty() ? 0x7fff : range.map(FIELD_BITS::get).sum();
        return bits << 16 | (precision & ANY_PRECISION);
    }

    /** Such as "day to second", or empty if the modifier allows every field. */
    static String intervalFields(int modifier) {
        List<String> fields = FIELDS.stream()
                .filter(field -> (modifier >> 16 & FIELD_BITS.get(FIELDS.indexOf(field))) != 0)
                .toList();
        if (fields.isEmpty() || fields.size() == FIELDS.size()) {
            return "";
        }
        return fields.size() == 1 ? fields.getFirst() : fields.getFirst() + " to " + fields.getLast();
    }

    static String intervalPrecision(int modifier) {
        return (modifier & ANY_PRECISION) == ANY_PRECISION ? "" : "(" + (modifier & ANY_PRECISION) + ")";
    }

    /** The relation whose row type this is, or the array of that. */
    static Optional<Relation> relationOf(Catalog catalog, long type) {
        return Stream.of(type - Oids.rowType(0), type - Oids.arrayType(0))
                .flatMap(oid -> catalog.relation(oid).stream())
                .filter(relation -> relation.origin() != Relation.Origin.SYSTEM
                        && relation.kind().hasRowType())
                .findFirst();
    }

    static long parse(Catalog catalog, String text) {
        List<Source> sources = Lexer.statements(text);
        if (sources.size() != 1) {
            throw SqlState.SYNTAX_ERROR.error("invalid type name \"%s\"", text);
        }
        TokenCursor in = new TokenCursor(sources.getFirst());
        long oid = read(catalog, in);
        in.expectEnd();
        return oid;
    }

    static long read(Catalog catalog, TokenCursor in) {
        TypeName written = TypeParser.parse(in);
        int end = in.index();
        List<String> name = List.of(written.name());
        in.moveTo(written.span().from());
        if (in.peek(1).is(".")) {
            name = in.qualifiedName();
        }
        in.moveTo(end);
        boolean array = written.dimensions() > 0;
        List<BuiltIns.Row> builtIn = BuiltIns.TYPES.named(catalog, name);
        long oid = builtIn.isEmpty()
                ? catalog.relation(name)
                        .filter(relation -> relation.origin() != Relation.Origin.SYSTEM)
                        .map(relation -> array ? Oids.arrayType(relation.oid()) : Oids.rowType(relation.oid()))
                        .orElse(0L)
                : builtIn.getFirst().number(array ? "typarray" : "oid");
        if (oid == 0) {
            oid = catalog.type(name)
                    .map(type -> type.userType().oid() + (array ? 1 : 0))
                    .orElse(0L);
        }
        if (oid == 0) {
            ObjectNames.requireSchema(catalog, name);
            throw SqlException.missing(SqlState.UNDEFINED_OBJECT, "type", String.join(".", name) + (array ? "[]" : ""));
        }
        return oid;
    }
}
