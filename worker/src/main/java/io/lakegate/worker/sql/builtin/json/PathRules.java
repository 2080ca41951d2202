package io.lakegate.worker.sql.builtin.json;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.protocol.value.input.JsonValue;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.JavaFunction;
import io.lakegate.worker.sql.rules.RuleBook;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The jsonpath type, and the functions and operators that take it. */
final class PathRules {

    private PathRules() {}

    static void addTo(RuleBook rules) {
        rules.add("cast(unknown,jsonpath)", call -> {
            String text = call.constantText(0).orElseThrow();
            return Constants.of(new Datum.Text(PathText.of(PathParser.parse(text))), call.result());
        });
        rules.java("cast(text,jsonpath)", a -> PathText.of(a.parsed(0, PathParser::parse)));
        rules.java("cast(jsonpath,text)", a -> PathText.of(a.parsed(0, PathParser::parse)));
        add(rules, "jsonb_path_exists", PathRules::exists);
        add(rules, "jsonb_path_match", PathRules::matches);
        rules.java("jsonb_path_exists_opr(jsonb,jsonpath) @?(jsonb,jsonpath)", PathRules::exists);
        rules.java("jsonb_path_match_opr(jsonb,jsonpath) @@(jsonb,jsonpath)", PathRules::matches);
        add(
                rules,
                "jsonb_path_query",
                a -> query(a).stream().map(JsonValue::toJsonb).toList());
        add(rules, "jsonb_path_query_array", a -> new JsonValue.Elements(query(a)).toJsonb());
        add(rules, "jsonb_path_query_first", PathRules::first);
    }

    private static @Nullable String first(Arguments arguments) {
        List<JsonValue> items = query(arguments);
        return items.isEmpty() ? null : items.getFirst().toJsonb();
    }

    /** The _tz form differs only in .datetime(), which is refused. */
    private static void add(RuleBook rules, String name, JavaFunction function) {
        rules.add(name + "(*) " + name + "_tz(*)", rules.define(name, function)::apply);
    }

    private static @Nullable Boolean exists(Arguments arguments) {
        Path.Whole whole = arguments.parsed(1, PathParser::parse);
        PathEvaluation evaluation = evaluation(whole, arguments);
        try {
            return evaluation.exists(whole.path());
        } catch (SqlException error) {
            ignoreIfSilent(error, arguments);
            return null;
        }
    }

    private static @Nullable Boolean matches(Arguments arguments) {
        List<JsonValue> items = query(arguments);
        if (items.size() == 1
                && items.getFirst() instanceof JsonValue.Literal truth
                && Kind.of(truth) == Kind.BOOLEAN) {
            return truth.text().equals("true");
        }
        if (!items.equals(List.of(new JsonValue.Null()))) {
            SqlException error = SqlState.SINGLETON_SQL_JSON_ITEM_REQUIRED.error("single boolean result is expected");
            ignoreIfSilent(error, arguments);
        }
        return null;
    }

    /** A silent query keeps what it found before an error. */
    private static List<JsonValue> query(Arguments arguments) {
        Path.Whole whole = arguments.parsed(1, PathParser::parse);
        PathEvaluation evaluation = evaluation(whole, arguments);
        List<JsonValue> items = new ArrayList<>();
        try {
            evaluation.run(whole.path(), item -> !items.add(item));
        } catch (SqlException error) {
            ignoreIfSilent(error, arguments);
        }
        return items;
    }

    /** The operators have two arguments, and are always silent. */
    private static void ignoreIfSilent(SqlException error, Arguments arguments) {
        if (arguments.count() > 2 && !arguments.bool(3)) {
            throw error;
        }
        PathEvaluation.ignore(error);
    }

    private static PathEvaluation evaluation(Path.Whole whole, Arguments arguments) {
        JsonValue variables = arguments.count() > 2 ? Documents.shared(arguments, 2) : new JsonValue.Members(Map.of());
        if (!(variables instanceof JsonValue.Members object)) {
            throw SqlState.INVALID_PARAMETER_VALUE.error("\"vars\" argument is not an object");
        }
        return new PathEvaluation(whole.lax(), LazyMembers.tree(Slice.of(arguments.text(0))), object.values());
    }
}
