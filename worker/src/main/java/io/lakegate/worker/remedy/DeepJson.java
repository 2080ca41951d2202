package io.lakegate.worker.remedy;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.ScalarFunctions;
import io.lakegate.worker.engine.Vector;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Some of DuckDB's JSON functions recurse without a limit, so a deep document overflows the stack and ends the process.
 * Temporary macros of the same names check the depth first. DuckDB finds those in views and in other macros too.
 */
public final class DeepJson {
    private static final String CHECK = "lakegate_shallow_json";
    private static final int DEEPEST = 1000;

    /** A macro has no variable number of parameters. */
    private static final int MOST_PATCHES = 12;

    /** For each session's connection, outside a transaction. */
    public static final Sql MACROS = Sql.join(
            "; ",
            List.of(
                    macro("json_structure", 1, 1, 0),
                    macro("json_pretty", 1, 1, 0),
                    macro("json_contains", 2, 2, 0),
                    macro("json_merge_patch", 2, MOST_PATCHES, 0),
                    macro("json_transform", 2, 2, 1),
                    macro("json_transform_strict", 2, 2, 1),
                    macro("from_json", 2, 2, 1),
                    macro("from_json_strict", 2, 2, 1)));

    private static final String DEFINITIONS = MACROS.text();

    private DeepJson() {}

    /** It takes from the fewest to the most arguments, and checks them from the one with this index on. */
    private static Sql macro(String name, int fewest, int most, int firstChecked) {
        List<Sql> parameters = new ArrayList<>();
        List<Sql> arguments = new ArrayList<>();
        List<Sql> overloads = new ArrayList<>();
        for (int i = 0; i < most; i++) {
            Sql parameter = Sql.of("a$1", Sql.number(i));
            parameters.add(parameter);
            Sql checked = Sql.of("system.main.$1($2::JSON::VARCHAR)::JSON", Sql.of(CHECK), parameter);
            arguments.add(i < firstChecked ? parameter : checked);
            if (i + 1 >= fewest) {
                overloads.add(Sql.of(
                        "($1) AS system.main.$2($3)", Sql.list(parameters), Sql.word(name), Sql.list(arguments)));
            }
        }
        return Sql.of("CREATE OR REPLACE TEMP MACRO $1$2", Sql.word(name), Sql.list(overloads));
    }

    public static boolean isMacro(String name) {
        return DEFINITIONS.contains("MACRO " + name + "(");
    }

    public static void register(Connection connection, Function<Throwable, String> describe) {
        DuckType text = DuckType.of(DuckType.Id.VARCHAR);
        ScalarFunctions.overload(
                connection, new ScalarFunctions.Definition(CHECK, text, false, DeepJson::run, describe), text);
    }

    private static void run(ScalarFunctions.Batch batch) {
        Vector documents = batch.arguments().getFirst();
        for (int row = 0; row < batch.size(); row++) {
            if (documents.isNull(row)) {
                batch.result().setNull(row);
            } else {
                byte[] text = documents.getBytes(row);
                requireShallow(text);
                batch.result().setBytes(row, text, 0, text.length);
            }
        }
    }

    private static void requireShallow(byte[] text) {
        int depth = 0;
        boolean inString = false;
        boolean escaped = false;
        for (byte c : text) {
            if (inString) {
                inString = escaped || c != '"';
                escaped = !escaped && c == '\\';
            } else if (c == '"') {
                inString = true;
            } else if (c == ']' || c == '}') {
                depth--;
            } else if ((c == '[' || c == '{') && ++depth > DEEPEST) {
                throw SqlState.STATEMENT_TOO_COMPLEX.error("JSON is nested more than %d levels deep", DEEPEST);
            }
        }
    }
}
