package io.lakegate.worker.sql.builtin.system;

import static java.util.stream.Collectors.joining;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Namespace;
import io.lakegate.worker.sql.syntax.Keywords;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;

/** The input and output of the reg* types: an object's name for its OID, and back. */
final class References {
    private static final Pattern NUMBER = Pattern.compile("\\d+");

    private References() {}

    /** Takes a number, or a dash for none, as well as a name. */
    static long read(Catalog catalog, BaseType type, String text) {
        if (NUMBER.matcher(text).matches()) {
            return ((Datum.Int) Constants.read(PgType.of(BaseType.OID), text, ValueStyle.DEFAULT)).value();
        }
        return text.equals("-") && !isOperator(type) ? 0 : find(catalog, type, text);
    }

    static long find(Catalog catalog, BaseType type, String text) {
        return switch (type) {
            case REGCLASS -> ObjectNames.relation(catalog, text).oid();
            case REGTYPE -> TypeText.parse(catalog, text);
            case REGNAMESPACE ->
                ObjectNames.namespace(catalog, ObjectNames.single(text)).oid();
            case REGROLE -> ObjectNames.role(catalog, ObjectNames.single(text));
            case REGPROC, REGOPER -> only(type, text, routines(type).named(catalog, ObjectNames.split(text)));
            case REGPROCEDURE, REGOPERATOR -> withArguments(catalog, type, text);
            default -> throw SqlException.unsupported("text search");
        };
    }

    static String write(Catalog catalog, BaseType type, long oid) {
        if (oid == 0) {
            return isOperator(type) ? "0" : "-";
        }
        Optional<String> name = switch (type) {
            case REGCLASS -> catalog.relation(oid).map(relation -> catalog.nameOf(relation));
            case REGTYPE -> TypeText.format(catalog, oid, null);
            case REGNAMESPACE -> catalog.namespace(oid).map(Namespace::name).map(Keywords::quoteIfNeeded);
            case REGROLE -> catalog.rights().names().name(oid).map(Keywords::quoteIfNeeded);
            case REGPROC, REGOPER, REGPROCEDURE, REGOPERATOR ->
                routines(type).withOid(oid).map(row -> routine(catalog, type, row));
            default -> Optional.empty();
        };
        return name.orElseGet(() -> Long.toString(oid));
    }

    private static boolean isOperator(BaseType type) {
        return type == BaseType.REGOPER || type == BaseType.REGOPERATOR;
    }

    private static BuiltIns routines(BaseType type) {
        return isOperator(type) ? BuiltIns.OPERATORS : BuiltIns.FUNCTIONS;
    }

    private static List<Long> parameters(BaseType type, BuiltIns.Row row) {
        List<String> types = isOperator(type)
                ? List.of(row.text("oprleft"), row.text("oprright"))
                : FixedRows.elements(row.text("proargtypes[]"));
        return types.stream().map(Long::valueOf).toList();
    }

    private static String routine(Catalog catalog, BaseType type, BuiltIns.Row row) {
        boolean bare = type == BaseType.REGPROC || type == BaseType.REGOPER;
        boolean found = BuiltIns.isVisible(catalog, row)
                && (!bare || routines(type).named(row.name()).size() == 1);
        String name = (found ? "" : BuiltIns.schemaOf(row) + ".")
                + (isOperator(type) ? row.name() : Keywords.quoteIfNeeded(row.name()));
        Function<Long, String> shown = oid -> oid == 0 ? "NONE" : write(catalog, BaseType.REGTYPE, oid);
        return bare ? name : parameters(type, row).stream().map(shown).collect(joining(",", name + "(", ")"));
    }

    private static long withArguments(Catalog catalog, BaseType type, String text) {
        int open = text.indexOf('(');
        if (open < 0 || !text.stripTrailing().endsWith(")")) {
            throw SqlState.INVALID_TEXT_REPRESENTATION.error("expected a %s parenthesis", open < 0 ? "left" : "right");
        }
        List<Long> wanted = new ArrayList<>();
        for (Source list : Lexer.statements(text.substring(open + 1, text.lastIndexOf(')')))) {
            TokenCursor in = new TokenCursor(list);
            wanted.addAll(in.separated(",", () -> in.accept("none") ? 0L : TypeText.read(catalog, in)));
            in.expectEnd();
        }
        List<BuiltIns.Row> named = routines(type).named(catalog, ObjectNames.split(text.substring(0, open)));
        List<BuiltIns.Row> found = named.stream()
                .filter(row -> parameters(type, row).equals(wanted))
                .toList();
        return only(type, text, found);
    }

    private static long only(BaseType type, String text, List<BuiltIns.Row> found) {
        if (found.isEmpty()) {
            throw isOperator(type)
                    ? SqlState.UNDEFINED_FUNCTION.error("operator does not exist: " + text)
                    : SqlException.missing(SqlState.UNDEFINED_FUNCTION, "function", text);
        }
        if (found.size() > 1) {
            String named = isOperator(type) ? "operator named " + text : "function named \"" + text + "\"";
            throw SqlState.AMBIGUOUS_FUNCTION.error("more than one " + named);
        }
        return found.getFirst().oid();
    }
}
