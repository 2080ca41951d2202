package io.lakegate.worker.sql.builtin.system;

import io.lakegate.config.Role;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.declared.Privilege;
import io.lakegate.worker.sql.declared.Sequence;
import io.lakegate.worker.sql.declared.Sequence.Position;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.SequenceState;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Principal;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Rights;
import io.lakegate.worker.sql.schema.Securable;
import io.lakegate.worker.sql.schema.Sequences;
import io.lakegate.worker.sql.syntax.Keywords;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** nextval and its like. They take a sequence's OID, or its id, which a commit or a new name does not change. */
public final class SequenceFunctions {
    private static final JavaCall NEXT = JavaCall.eachTime(
            "nextval",
            a -> state(a).next(a.count() == 2 ? sequence(a) : sequence(a, Privilege.USAGE, Privilege.UPDATE)));
    private static final JavaCall POSITION = JavaCall.eachTime("sequence_position", arguments -> {
        Position position = state(arguments).position(sequence(arguments));
        return position.value() + " " + position.called();
    });

    private SequenceFunctions() {}

    static void addTo(RuleBook rules) {
        rules.define(POSITION);
        add(rules, NEXT);
        add(rules, JavaCall.eachTime("currval", a -> state(a).current(sequence(a, Privilege.USAGE, Privilege.SELECT))));
        add(rules, JavaCall.eachTime("lastval", a -> state(a).last()));
        add(rules, JavaCall.eachTime("setval", arguments -> {
            boolean called = arguments.count() == 2 || arguments.bool(2);
            state(arguments).set(sequence(arguments, Privilege.UPDATE), new Position(arguments.integer(1), called));
            return arguments.integer(1);
        }));
        add(rules, JavaCall.eachTime("pg_sequence_last_value", arguments -> {
            Position position = state(arguments).position(sequence(arguments, Privilege.USAGE, Privilege.SELECT));
            return position.called() ? position.value() : null;
        }));
        rules.ofCatalog("pg_sequence_parameters(oid)", arguments -> {
            Sequence.Options it = Sequences.definition(sequence(arguments)).options();
            int type = it.sqlType().base().oid();
            return List.of(it.start(), it.minimum(), it.maximum(), it.increment(), it.cycle(), it.cache(), type);
        });
        rules.lookup("pg_get_serial_sequence(*)", SequenceFunctions::ofColumn);
        JavaCall shown = rules.define("default_text", a -> SequenceNames.shown(a.catalog(), a.text(0)));
        // An expression in the catalog is stored as it is printed, except that a sequence's name is always qualified.
        rules.add("pg_get_expr(*)", call -> {
            Value text = shown.of(SqlType.TEXT, call.withCatalog().argument(0));
            return call.returning("CASE WHEN $1 IS NOT NULL THEN $2 END", call.argument(1), text);
        });
    }

    private static void add(RuleBook rules, JavaCall function) {
        rules.define(function);
        rules.add(function.name() + "(*)", call -> {
            Catalog catalog = call.typing().environment().catalog();
            List<Value> arguments = new ArrayList<>(call.arguments());
            if (!arguments.isEmpty() && arguments.getFirst().constantInteger().isPresent()) {
                catalog.relation(arguments.getFirst().constantInteger().getAsLong())
                        .filter(relation -> relation.kind() == Relation.Kind.SEQUENCE)
                        .ifPresent(relation -> arguments.set(0, id(relation)));
            }
            return function.of(call.result(), arguments);
        });
    }

    private static Value id(Relation sequence) {
        return Constants.text(Sequences.definition(sequence).id().toString());
    }

    public static Value next(Relation sequence) {
        return NEXT.of(SqlType.INT8, id(sequence));
    }

    /** An identity column's next value, which needs no privilege. No signature lets a client pass the second argument. */
    public static Value nextIdentity(Relation sequence) {
        return NEXT.of(SqlType.INT8, id(sequence), Value.test("true"));
    }

    /** The sequence as a table of one row. */
    public static Sql row(Relation sequence) {
        return Sql.of("""
                (SELECT CAST(split_part(_at, ' ', 1) AS BIGINT) AS last_value, CAST(0 AS BIGINT) AS log_cnt, \
                CAST(split_part(_at, ' ', 2) AS BOOLEAN) AS is_called FROM (SELECT $1 AS _at))""", POSITION.of(SqlType.TEXT, id(sequence)));
    }

    private static SequenceState state(Arguments arguments) {
        return arguments.backend().sequences();
    }

    /** One of the privileges is enough. A user of a stronger role in the tenant has them all, or cannot write. */
    private static Relation sequence(Arguments arguments, Privilege... anyOf) {
        Relation relation = sequence(arguments);
        Rights rights = arguments.catalog().rights();
        Principal user = rights.current();
        if (user.level() == Role.MEMBER) {
            Securable object = rights.on(relation);
            if (Stream.of(anyOf).noneMatch(privilege -> user.has(object, privilege))) {
                throw object.denied();
            }
        }
        return relation;
    }

    private static Relation sequence(Arguments arguments) {
        Catalog catalog = arguments.catalog();
        if (arguments.get(0) instanceof Datum.Text id) {
            String gone = "a sequence that this statement uses does not exist any more";
            return Sequences.of(catalog).withId(id.value()).orElseThrow(() -> SqlState.UNDEFINED_TABLE.error(gone));
        }
        long oid = arguments.integer(0);
        return catalog.relation(oid)
                .orElseThrow(() -> SqlState.UNDEFINED_TABLE.error("could not open relation with OID " + oid));
    }

    private static Optional<String> ofColumn(Arguments arguments) {
        Catalog catalog = arguments.catalog();
        Relation table = ObjectNames.relation(catalog, arguments.text(0));
        String column = table.requireColumn(arguments.text(1)).name();
        return Sequences.of(catalog).ownedBy(table, column).stream()
                .findFirst()
                .map(sequence -> Keywords.qualified(sequence.schema(), sequence.name()));
    }
}
