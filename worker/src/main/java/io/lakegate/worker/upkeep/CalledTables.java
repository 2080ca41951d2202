package io.lakegate.worker.upkeep;

import static io.lakegate.worker.sql.fragment.Sql.literal;

import io.lakegate.worker.sql.command.Argument;
import io.lakegate.worker.sql.command.LakeFunctions;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the tables whose rows a client's call may move to other files. A name that is no constant may be any. */
final class CalledTables {
    private static final Set<String> MOVING_ROWS = Lexer.words("""
            ducklake_flush_inlined_data ducklake_merge_adjacent_files ducklake_rewrite_data_files merge_adjacent_files""");

    private CalledTables() {}

    /** By DuckLake's ids. */
    static List<Long> of(Source statement, LakeConnection lake) {
        List<Sql> conditions = new ArrayList<>();
        for (int call : LakeFunctions.calls(statement, MOVING_ROWS)) {
            List<Argument> arguments = Argument.list(new TokenCursor(statement, call + 1));
            Stream<Argument> second = arguments.stream()
                    .skip(1)
                    .limit(1)
                    .filter(each -> each.name().isEmpty());
            conditions.add(Sql.of(
                    "($1 AND $2)",
                    matches("table_name", Stream.concat(second, named(arguments, "table_name"))),
                    matches(
                            "schema_name",
                            Stream.concat(named(arguments, "schema"), named(arguments, "schema_name")))));
        }
        return conditions.isEmpty()
                ? List.of()
                : lake.query("""
                SELECT table_id FROM {table} t JOIN {schema} s USING (schema_id)
                WHERE t.end_snapshot IS NULL AND s.end_snapshot IS NULL AND ($1)""", Sql.join(" OR ", conditions)).numbers();
    }

    private static Stream<Argument> named(List<Argument> arguments, String name) {
        return arguments.stream().filter(argument -> argument.name().equals(name));
    }

    private static Sql matches(String column, Stream<Argument> given) {
        return given.map(argument -> argument.value().tokens())
                .filter(tokens -> tokens.getFirst().kind() == Token.Kind.STRING
                        && tokens.get(1).kind() == Token.Kind.END)
                .map(tokens -> tokens.getFirst().value())
                .filter(name -> !name.isEmpty())
                .map(name -> Sql.of("lower($1) = lower($2)", Sql.word(column), literal(name)))
                .findFirst()
                .orElse(Sql.bool(true));
    }
}
