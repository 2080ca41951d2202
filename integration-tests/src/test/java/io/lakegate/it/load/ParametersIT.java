package io.lakegate.it.load;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Frontend;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The same parameters go to Lakegate and to PostgreSQL, and must give the same value or the same error. */
class ParametersIT {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            16 | ye
            16 | maybe
            21 | 32768
            23 | ~ -7 ~
            23 | 1.5
            23 | ~~
            23 |
            701 | 1e-7
            1700 | -12345678901234567890.120
            25 | '); DROP TABLE é; --
            17 | a\\000b
            1082 | 2030-01-02 +01
            1082 | 2030-02-30
            1114 | Jan 2 0044 3:04 PM BC
            1184 | 2030-07-02 03:04:05 America/New_York
            1266 | 04:05-08:30
            1186 | P1Y-2M3DT4.5S
            2950 | {A0EEBC999C0B4EF8BB6D6BB9BD380A11}
            3802 | {"bb":1,"a":[2]}
            1007 | {1,NULL}
            1007 | {1,
            1009 | {"a b",NULL,"NULL"}
            """)
    void textParameterGivesWhatPostgresGives(int oid, String text) {
        assertThat(echo(SharedGateway.endpoint(), oid, text))
                .isEqualTo(echo(Postgres.shared().endpoint(), oid, text));
    }

    private static List<String> echo(Endpoint server, int oid, String text) {
        try (WireClient client = server.wire()) {
            Reply reply = client.exchange(
                    Frontend.parse("", "SELECT $1", oid),
                    Frontend.bind("", "", new String[] {text}),
                    Frontend.execute(""),
                    Frontend.sync());
            return reply.all(Backend.ErrorResponse.class).isEmpty()
                    ? reply.lines()
                    : List.of(
                            reply.error().sqlState(),
                            reply.error().message(),
                            reply.error().where());
        }
    }

    @Test
    void driverValuesAreStoredAndComparedAsInPostgres() throws SQLException {
        assertThat(storeAndFind(SharedGateway.freshSchema()))
                .hasSize(6)
                .isEqualTo(storeAndFind(Postgres.shared().freshSchema()));
    }

    private static List<String> storeAndFind(Endpoint server) throws SQLException {
        server.execute(
                "CREATE TABLE t (n bigint, price numeric(10,2), f real, raw bytea, d date, tz timestamptz, u uuid, l int[])");
        try (Connection connection = server.jdbc();
                PreparedStatement insert =
                        connection.prepareStatement("INSERT INTO t VALUES (?, ?, ?, ?, ?, ?, ?, ?)");
                PreparedStatement find =
                        connection.prepareStatement("SELECT * FROM t WHERE price > ? AND n = ANY(?) ORDER BY n")) {
            for (int n = 0; n < 7; n++) {
                Object[] values = {
                    (long) n,
                    new BigDecimal(n + ".005"),
                    n / 3f,
                    new byte[] {0, (byte) -n},
                    LocalDate.of(2030, 1, n + 1),
                    OffsetDateTime.parse("2030-01-02T03:04:05.678+05:30"),
                    new UUID(-n, n),
                    new int[] {n, -n}
                };
                for (int i = 0; i < values.length; i++) {
                    insert.setObject(i + 1, values[i]);
                }
                insert.executeUpdate();
            }
            find.setBigDecimal(1, new BigDecimal("1.009"));
            find.setObject(2, new long[] {0, 1, 2, 3, 4, 5, 6});
            return Jdbc.lines(find.executeQuery());
        }
    }
}
