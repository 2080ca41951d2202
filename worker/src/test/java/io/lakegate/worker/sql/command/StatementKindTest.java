package io.lakegate.worker.sql.command;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.worker.sql.lex.Lexer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatementKindTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            (TABLE t)                                            | SELECT                   | SELECT 2
            WITH update AS (SELECT 1) INSERT INTO t TABLE update | INSERT                   | INSERT 0 2
            WITH d AS (DELETE FROM t RETURNING *) TABLE d        | WRITING_SELECT           | SELECT 2
            SELECT 1 INTO t                                      | CREATE_TABLE_AS          | SELECT 2
            CREATE TEMP TABLE t (n int)                          | CREATE_TABLE             | CREATE TABLE
            DROP MATERIALIZED VIEW v                             | DROP_MATERIALIZED_VIEW   | DROP MATERIALIZED VIEW
            ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO u    | ALTER_DEFAULT_PRIVILEGES | ALTER DEFAULT PRIVILEGES
            TRUNCATE t RESTART IDENTITY                          | TRUNCATE_RESTART         | TRUNCATE TABLE
            EXPLAIN DELETE FROM t                                | EXPLAIN                  | EXPLAIN
            EXPLAIN (ANALYZE) DELETE FROM t                      | EXPLAIN_WRITE            | EXPLAIN
            CALL merge_adjacent_files()                          | MAINTENANCE              | SELECT 2
            """)
    void keywordsGiveTheKindAndItsTag(String sql, StatementKind kind, String tag) {
        assertThat(StatementKind.of(Lexer.statements(sql).getFirst())).isEqualTo(kind);
        assertThat(kind.tag(2)).isEqualTo(tag);
    }
}
