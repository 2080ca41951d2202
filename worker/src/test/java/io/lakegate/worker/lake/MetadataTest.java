package io.lakegate.worker.lake;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.worker.sql.fragment.Sql;
import org.junit.jupiter.api.Test;

class MetadataTest {
    private final Metadata metadata = new Metadata("a$1", "{view}\"", query -> {
        throw new AssertionError("building a query ran it: " + query.text());
    });

    @Test
    void namesAndValuesAreNeverReadAsPlaceholders() {
        Sql query = metadata.sql("FROM {table} WHERE table_name = $1", Sql.literal("{schema} $1 '"));
        assertThat(query.text())
                .isEqualTo("FROM \"__ducklake_metadata_a$1\".\"{view}\"\"\".\"ducklake_table\""
                        + " WHERE table_name = '{schema} $1 '''");
    }

    @Test
    void otherBracesAndDollarsStayAsTheyAre() {
        assertThat(metadata.sql("SELECT {'a': 1}, '[0-9]{4}$', {SNAPSHOT_ID}").text())
                .isEqualTo("SELECT {'a': 1}, '[0-9]{4}$', {SNAPSHOT_ID}");
    }

    @Test
    void queryForTheServerIsQuotedOnceMore() {
        assertThat(metadata.inServer(Sql.of("SELECT $1", Sql.literal("x"))).text())
                .isEqualTo("FROM postgres_query('__ducklake_metadata_a$1', 'SELECT ''x''')");
    }
}
