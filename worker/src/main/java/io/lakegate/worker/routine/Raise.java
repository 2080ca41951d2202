package io.lakegate.worker.routine;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.message.Severity;
import io.lakegate.worker.sql.plpgsql.Step;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** RAISE, and the conditions that it and the handlers name. */
record Raise(EmbeddedSql sql, VariableScope scope) {
    private static final Pattern PLACES = Pattern.compile("%%?");

    /** A cancelled statement always ends, so that no routine can outlast its timeout. */
    static boolean catches(String condition, SqlState state) {
        if (state == SqlState.QUERY_CANCELED || state == SqlState.ADMIN_SHUTDOWN) {
            return false;
        }
        if (condition.equals("others")) {
            return state != SqlState.ASSERT_FAILURE;
        }
        String code = named(condition).map(SqlState::code).orElse(condition);
        return code.equals(state.code()) || code.equals(state.code().substring(0, 2) + "000");
    }

    private static Optional<SqlState> named(String condition) {
        return Arrays.stream(SqlState.values())
                .filter(state ->
                        state.name().equalsIgnoreCase(condition) || state.code().equals(condition))
                .findFirst();
    }

    void raise(Step.Raise raise) {
        Optional<String> condition = option(raise, "errcode");
        SqlState state = condition
                .map(name -> named(name)
                        .orElseThrow(() -> SqlException.unsupported("raising the condition \"%s\"".formatted(name))))
                .orElseGet(() -> switch (raise.level()) {
                    case "exception" -> SqlState.RAISE_EXCEPTION;
                    case "warning" -> SqlState.WARNING;
                    default -> SqlState.SUCCESSFUL_COMPLETION;
                });
        String message = Optional.ofNullable(raise.format())
                .map(format -> filled(format, raise.arguments().iterator()))
                .or(() -> option(raise, "message"))
                .or(() -> condition)
                .orElse(state.code());
        SqlException report = state.error(message);
        option(raise, "detail").ifPresent(report::withDetail);
        option(raise, "hint").ifPresent(report::withHint);
        if (raise.level().equals("exception")) {
            throw report;
        }
        sql.notices().send(Severity.valueOf(raise.level().toUpperCase(Locale.ROOT)), report);
    }

    private String filled(String format, Iterator<String> arguments) {
        return PLACES.matcher(format)
                .replaceAll(place -> Matcher.quoteReplacement(
                        place.group().equals("%%")
                                ? "%"
                                : Objects.toString(
                                        sql.evaluate(arguments.next(), scope).text(), "<NULL>")));
    }

    private Optional<String> option(Step.Raise raise, String name) {
        return Optional.ofNullable(raise.options().get(name))
                .map(expression -> sql.evaluate(expression, scope).text());
    }
}
