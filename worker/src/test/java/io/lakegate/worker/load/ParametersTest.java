package io.lakegate.worker.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.worker.engine.Chunk;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Database;
import io.lakegate.worker.engine.Prepared;
import io.lakegate.worker.engine.Result;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParametersTest {
    private static final Database DATABASE = Database.open(Map.of());
    private static final Connection CONNECTION = DATABASE.connect();

    @AfterAll
    static void close() {
        CONNECTION.close();
        DATABASE.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            BOOL | on | BOOLEAN true
            INT2 | -5 | SMALLINT -5
            INT4 | -5 | INTEGER -5
            OID | -1 | BIGINT 4294967295
            FLOAT4 | 0.1 | FLOAT 0.1
            FLOAT8 | -inf | DOUBLE -inf
            NUMERIC | 0 | DECIMAL(1,0) 0
            NUMERIC | -12.50 | DECIMAL(4,2) -12.50
            NUMERIC | -1e30 | DECIMAL(31,0) -1000000000000000000000000000000
            NUMERIC | {1.5,NULL,100} | DECIMAL(4,1)[] [1.5, NULL, 100.0]
            TEXT | '); DROP é | VARCHAR '); DROP é
            BYTEA | \\x00ff | BLOB \\x00\\xFF
            JSONB | [1,2] | JSON [1, 2]
            VARBIT | x5 | BIT 0101
            DATE | 2030-01-02 +01 | DATE 2030-01-02
            TIME | 4:05 pm | TIME 16:05:00
            TIMETZ | 04:05-08 | TIME WITH TIME ZONE 04:05:00-08
            TIMESTAMP | -infinity | TIMESTAMP -infinity
            TIMESTAMPTZ | infinity | TIMESTAMP WITH TIME ZONE infinity
            INTERVAL | P-1M2DT3S | INTERVAL -1 month 2 days 00:00:03
            UUID | a0eebc999c0b4ef8bb6d6bb9bd380a11 | UUID a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11
            INT4 | {} | INTEGER[] []
            """)
    void valueArrivesWithItsOwnType(BaseType base, String text, String expected) {
        PgType type = new PgType(base, text.startsWith("{"), PgType.NO_MODIFIER);
        String parameter = "$1"
                + Parameters.engineType(type)
                        .map(cast ->
                                "::" + cast.withDimensions(type.array() ? 1 : 0).engineName())
                        .orElse("");

        assertThat(run("SELECT typeof(%1$s) || ' ' || %1$s::text".formatted(parameter), decode(type, text)))
                .isEqualTo(expected);
    }

    @Test
    void numericIsNotRoundedToTheTypeOfAColumn() {
        assertThat(run("SELECT (1.01::DECIMAL(4,2) = $1)::text", decode(PgType.numeric(4, 2), "1.005")))
                .isEqualTo("false");
    }

    @ParameterizedTest
    @CsvSource({"NUMERIC, 1e38", "NUMERIC, 1e-39", "NUMERIC, NaN", "TIMESTAMP, 294276-01-01"})
    void valueThatDuckDbCannotHoldIsRefusedAtBind(BaseType type, String text) {
        assertThatThrownBy(() -> decode(PgType.of(type), text))
                .isInstanceOfSatisfying(
                        SqlException.class,
                        error -> assertThat(error.fields())
                                .containsEntry(SqlException.Field.CONTEXT, "unnamed portal parameter $1 = '...'"));
    }

    @Test
    void innerArraysAreNeverFlattenedToText() {
        Parameters matrix = decode(PgType.of(BaseType.TEXT).arrayOf(), "{{a},{b}}");

        assertThat(run("SELECT ($1::text[][])[2][1]", matrix)).isEqualTo("b");
        assertThatThrownBy(() -> run("SELECT ($1::text[])[1]", matrix)).hasMessageContaining("2 dimensions");
    }

    private static Parameters decode(PgType type, String text) {
        return Parameters.decode(List.of(type), List.of(), List.of(text.getBytes(UTF_8)), ValueStyle.DEFAULT);
    }

    private static String run(String sql, Parameters parameters) {
        try (Prepared prepared = CONNECTION.prepare(Sql.verbatim(sql))) {
            parameters.bindTo(prepared, new int[] {1});
            try (Result result = prepared.start();
                    Chunk chunk = result.next()) {
                return chunk.column(0).getString(0);
            }
        }
    }
}
