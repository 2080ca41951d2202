package io.lakegate.worker.sql.fragment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.sql.lex.MappedSql;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SqlTest {
    static List<Map.Entry<Sql, String>> pieces() {
        return List.of(
                Map.entry(Sql.name("a\"b"), "\"a\"\"b\""),
                Map.entry(Sql.name(List.of("s", "t.u")), "\"s\".\"t.u\""),
                Map.entry(Sql.names(List.of("a", "b")), "\"a\", \"b\""),
                Map.entry(Sql.literal("it's"), "'it''s'"),
                Map.entry(Sql.literalOrNull(null), "NULL"),
                Map.entry(Sql.number(new BigDecimal("1e-7")), "0.0000001"),
                Map.entry(Sql.word("IS NOT NULL"), "IS NOT NULL"),
                Map.entry(Sql.function("s.\"a\"\"b\""), "s.\"a\"\"b\""),
                Map.entry(Sql.of("$2 - $1 - $2", Sql.number(1), Sql.number(2)), "2 - 1 - 2"),
                Map.entry(Sql.of("$1 || $2", Sql.literal("$2"), Sql.literal("$1")), "'$2' || '$1'"),
                Map.entry(Sql.of("$1 ->> '$.a'", new Sql.Parameter(12)), "$12 ->> '$.a'"),
                Map.entry(Sql.clause("FROM", List.of(Sql.bool(true), Sql.number(1))), " FROM true, 1"),
                Map.entry(Sql.clause("FROM", List.of()), ""));
    }

    @ParameterizedTest
    @MethodSource("pieces")
    void valuesAreQuotedAndTemplatesAreFilledOnce(Map.Entry<Sql, String> piece) {
        assertThat(piece.getKey().text()).isEqualTo(piece.getValue());
    }

    @ParameterizedTest
    @ValueSource(strings = {"a;b", "a'", "\"a", "\"a\"b\"", "f()", "--", "+/*", "a, b", "$1"})
    void wordOrFunctionThatCouldEndOrQuoteSomethingIsRefused(String text) {
        assertThatIllegalArgumentException().isThrownBy(() -> Sql.word(text));
        assertThatIllegalArgumentException().isThrownBy(() -> Sql.function(text));
    }

    @Test
    void renderedTextPointsBackAtTheClientsUnlessDetached() {
        Sql sql = Sql.of("f($1)", new Sql.Located(7, new Sql.Parameter(1)));
        MappedSql mapped = sql.render("SELECT $1", number -> "?" + number);

        assertThat(mapped.text()).isEqualTo("f(?1)");
        assertThat(mapped.origin(2)).hasValue(7);
        assertThat(mapped.origin(0)).isEmpty();
        assertThat(sql.detached().render("SELECT $1", _ -> "").origin(2)).isEmpty();
    }

    @Test
    void onlyWhatComesFromAClientIsLimitedInSize() {
        Sql large = Sql.literal("x".repeat(1 << 20));
        Sql clients = Sql.list(Collections.nCopies(17, new Sql.Located(0, large)));

        assertThat(Sql.list(Collections.nCopies(17, large)).text().length()).isGreaterThan(17 << 20);
        assertThatExceptionOfType(SqlException.class).isThrownBy(clients::text).withMessageContaining("too large");
        assertThatExceptionOfType(SqlException.class).isThrownBy(() -> clients.render("", _ -> ""));
    }
}
