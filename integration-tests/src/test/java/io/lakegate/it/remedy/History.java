package io.lakegate.it.remedy;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.Scratch;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Statements after which a plain DuckDB does not give a query its right answer. */
record History(String query, String answer, String... statements) {
    static void assertPlainDuckDbGetsWrong(List<History> histories) throws SQLException {
        try (Connection duck =
                PlainDuckDb.attach(Scratch.directory().resolve("lake.db").toString(), "DATA_INLINING_ROW_LIMIT 0")) {
            for (History history : histories) {
                Jdbc.execute(duck, history.statements());
                assertThat(Jdbc.lines(duck, history.query()))
                        .as(history.query())
                        .doesNotContain(history.answer());
            }
        }
    }
}
