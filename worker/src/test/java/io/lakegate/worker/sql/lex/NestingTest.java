package io.lakegate.worker.sql.lex;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.syntax.Parser;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class NestingTest {
    static Stream<String> tooDeep() {
        return Stream.of(
                "SELECT " + "[".repeat(2001) + "]".repeat(2001),
                "PIVOT " + "(".repeat(2001) + ")".repeat(2001),
                "SELECT 1" + " + 1".repeat(401),
                "SELECT 1" + " UNION ALL SELECT 1".repeat(5001),
                "SELECT 1 FROM t" + " CROSS JOIN t".repeat(5001));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("tooDeep")
    void statementPastALimitIsRefused(String sql) {
        assertThatExceptionOfType(SqlException.class)
                .isThrownBy(() -> Lexer.statements(sql).forEach(Parser::parse))
                .extracting(SqlException::state)
                .isEqualTo(SqlState.STATEMENT_TOO_COMPLEX);
    }

    @Test
    void parameterNumberPastAnIntIsRefused() {
        assertThatExceptionOfType(SqlException.class)
                .isThrownBy(() -> Lexer.statements("SELECT $99999999999").forEach(Parser::parse))
                .extracting(SqlException::state)
                .isEqualTo(SqlState.UNDEFINED_PARAMETER);
    }

    @Test
    void eachStatementCountsForItself() {
        assertThat(Lexer.statements("SELECT 1 UNION SELECT 2;".repeat(5001))).hasSize(5001);
    }
}
