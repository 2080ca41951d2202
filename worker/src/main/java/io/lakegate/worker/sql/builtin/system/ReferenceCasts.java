package io.lakegate.worker.sql.builtin.system;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.Raise;
import io.lakegate.worker.sql.rules.Rule;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Casts of oid and the reg* types. DuckDB holds them all as BIGINT, so they compare and join as numbers do. */
final class ReferenceCasts {
    private static final long MAX_OID = 0xffff_ffffL;
    private static final Sql TOO_BIG = Raise.error(SqlState.NUMERIC_VALUE_OUT_OF_RANGE, "OID out of range");
    private static final Set<SqlState> NOT_FOUND = Set.of(
            SqlState.UNDEFINED_TABLE,
            SqlState.UNDEFINED_OBJECT,
            SqlState.UNDEFINED_FUNCTION,
            SqlState.AMBIGUOUS_FUNCTION,
            SqlState.INVALID_SCHEMA_NAME);

    private ReferenceCasts() {}

    static void addTo(RuleBook rules) {
        JavaCall read = rules.define(
                "reference_in", a -> References.read(a.catalog(), a.type(1).base(), a.text(0)));
        JavaCall find = rules.define("reference_find", ReferenceCasts::find);
        JavaCall write = rules.define("reference_out", ReferenceCasts::write);
        // The client's writer takes the number for the binary format, and the name for text.
        JavaCall show = rules.define("reference_show", a -> a.integer(0) + " " + write(a));
        List<String> names = Arrays.stream(BaseType.values())
                .filter(BaseType::isReference)
                .map(BaseType::sqlName)
                .toList();
        rules.add(each(names, "cast(unknown,#)"), ReferenceCasts::literal);
        rules.add(each(names, "cast(text,#)"), call -> through(read, call, call.result(), call.result()));
        rules.add(each(names, "to_#(text)"), call -> through(find, call, call.result(), call.result()));
        rules.add(each(names, "cast(#,text)"), call -> through(write, call, call.type(0), SqlType.TEXT));
        Rule shown = call -> through(show, call, call.result(), SqlType.TEXT).as(call.result());
        rules.add(each(names, "show(#)"), shown);
        Rule throughTexts = call -> call.cast(call.cast(call.argument(0), SqlType.TEXT.array()), call.result());
        rules.add(each(names, "cast(unknown,_#) cast(text,_#)"), throughTexts);
        rules.add(
                each(names, "cast(oid,#) cast(#,oid) cast(#,int8)") + " cast(oid,int8) cast(regproc,regprocedure)"
                        + " cast(regprocedure,regproc) cast(regoper,regoperator) cast(regoperator,regoper) cast(pg_node_tree,text)"
                        + " cast(aclitem,text) cast(pg_lsn,text) cast(void,text)",
                call -> call.argument(0).as(call.result()));
        List<String> withOid = Stream.concat(names.stream(), Stream.of("oid")).toList();
        rules.add(each(withOid, "cast(int2,#) cast(int4,#) cast(int8,#)"), ReferenceCasts::fromInteger);
        rules.sql(each(withOid, "cast(#,int4)"), "xor($1, 2147483648) - 2147483648");
        rules.sql("cast(tid,text)", "'(' || ($1 >> 16) || ',' || ($1 & 65535) || ')'");
        rules.sql("cast(xid,text) cast(cid,text)", "$1");
        rules.add(
                "order(pg_lsn)",
                call -> Value.of(
                        SqlType.TEXT,
                        "(lpad(split_part($1, '/', 1), 8, '0') || lpad(split_part($1, '/', 2), 8, '0'))",
                        call.argument(0)));
        rules.add("show(record)", ReferenceCasts::withNames);
    }

    private static String each(List<String> types, String pattern) {
        return types.stream().map(type -> pattern.replace("#", type)).collect(Collectors.joining(" "));
    }

    private static Value literal(Invocation call) {
        String text = call.constantText(0).orElseThrow();
        long oid = References.read(
                call.typing().environment().catalog(), call.result().base(), text);
        return Constants.of(new Datum.Int(oid), call.result());
    }

    private static Value through(JavaCall function, Invocation call, SqlType reference, SqlType result) {
        Value type = Constants.integer(reference.base().oid());
        return function.of(result, call.withCatalog().argument(0), type);
    }

    private static String write(Arguments arguments) {
        return References.write(arguments.catalog(), arguments.type(1).base(), arguments.integer(0));
    }

    private static @Nullable Long find(Arguments arguments) {
        try {
            return References.find(arguments.catalog(), arguments.type(1).base(), arguments.text(0));
        } catch (SqlException e) {
            if (NOT_FOUND.contains(e.state())) {
                return null;
            }
            throw e;
        }
    }

    /** A negative integer is the OID with the same bits, and a negative bigint is out of range. */
    private static Value fromInteger(Invocation call) {
        Value number = call.argument(0);
        boolean wide = number.type().is(BaseType.INT8);
        OptionalLong constant = number.constantInteger();
        if (constant.isPresent() && (!wide || constant.getAsLong() >>> 32 == 0)) {
            return Constants.of(new Datum.Int(constant.getAsLong() & MAX_OID), call.result());
        }
        final String checked = "CASE WHEN $1 NOT BETWEEN 0 AND $2 THEN $3 ELSE $1 END";
        return call.typed(wide ? checked : "(CAST($1 AS BIGINT) & $2)", number, Sql.number(MAX_OID), TOO_BIG);
    }

    /** A row whose references to objects are shown by their names. */
    private static Value withNames(Invocation call) {
        Value row = call.argument(0);
        List<Sql> members = new ArrayList<>();
        boolean changes = false;
        for (SqlType.Field field : row.type().fields()) {
            Value member = Value.of(field.type(), "struct_extract_at($1, $2)", row, Sql.number(members.size() + 1));
            BaseType base = field.type().base();
            Value shown = base.isReference()
                    ? call.cast(member, SqlType.TEXT.withDimensions(field.type().dimensions()))
                    : base == BaseType.RECORD ? call.typing().shown(member) : member;
            changes |= !shown.sql().equals(member.sql());
            members.add(shown.sql());
        }
        return changes
                ? Value.of(row.type(), "CASE WHEN $1 IS NOT NULL THEN row($2) END", row, Sql.list(members))
                : row;
    }
}
