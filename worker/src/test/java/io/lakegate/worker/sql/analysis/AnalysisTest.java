package io.lakegate.worker.sql.analysis;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.worker.sql.analysis.Analysis.Trait;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.gate.TokenAnalysis;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.query.ChangePlanner;
import io.lakegate.worker.sql.translate.Translator;
import io.lakegate.worker.sql.types.Volatility;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class AnalysisTest {
    private static final FakeLake LAKE = new FakeLake();

    @Test
    void readsHaveTheirSchemasAndOnlyTheColumnsInUse() {
        Analysis join = analyze("SELECT p.name FROM people p JOIN archive.people old USING (id) WHERE old.name <> ''");

        assertThat(reads(join)).containsExactly("archive.people[id, name]", "public.people[id, name]");
        assertThat(join.kind()).isEqualTo(StatementKind.SELECT);
        assertThat(join.complete()).isTrue();
        assertThat(reads("SELECT count(*) FROM people")).containsExactly("public.people[]");
        assertThat(reads("SELECT b FROM people AS p (a, b) ORDER BY a")).containsExactly("public.people[id, name]");
    }

    @Test
    void aStarOrAWholeRowReadsEveryColumn() {
        assertThat(reads("SELECT * FROM people")).containsExactly("public.people[born, id, name]");
        assertThat(reads("SELECT to_json(p) FROM people p")).containsExactly("public.people[born, id, name]");
    }

    @Test
    void aCommonTableIsNoRelationAndHidesOne() {
        assertThat(reads("WITH people AS (SELECT person FROM orders) SELECT * FROM people"))
                .containsExactly("public.orders[person]");
    }

    @Test
    void subqueriesCountWhereverTheyStand() {
        assertThat(
                        reads(
                                "SELECT (SELECT max(total) FROM orders WHERE person = p.id) FROM people p WHERE EXISTS (TABLE tickets)"))
                .containsExactly("public.orders[person, total]", "public.people[id]", "public.tickets[draw, id]");
    }

    @Test
    void wordsInStringsAndAliasesMeanNothing() {
        Analysis words = analyze("SELECT 'DELETE FROM orders; random()' AS nextval, 1 AS pg_advisory_lock");

        assertThat(words.reads()).isEmpty();
        assertThat(words.writes()).isEmpty();
        assertThat(words.traits()).isEmpty();
        assertThat(words.volatility()).isEqualTo(Volatility.IMMUTABLE);
    }

    @Test
    void aTemporaryTableHidesTheLakesOwn() {
        assertThat(analyze("DELETE FROM notes").changedTable()).contains(RelationName.temporary("notes"));
        assertThat(writes("DELETE FROM public.notes")).containsExactly("CHANGE public.notes");
    }

    @Test
    void viewsAreFollowedToTheirTablesAndCalls() {
        Analysis lucky = analyze("SELECT id FROM lucky");

        assertThat(reads(lucky)).containsExactly("public.lucky[id]", "public.names[]", "public.people[]");
        assertThat(lucky.volatility()).isEqualTo(Volatility.VOLATILE);
        assertThat(lucky.complete()).isTrue();
    }

    @Test
    void aPlainInsertDoesNotReadItsTable() {
        Analysis insert = analyze("INSERT INTO archive.people SELECT id, name FROM people");

        assertThat(writes(insert)).containsExactly("APPEND archive.people");
        assertThat(reads(insert)).containsExactly("public.people[id, name]");
        assertThat(analyze("INSERT INTO people VALUES (1, 'Ada')").reads()).isEmpty();
    }

    @Test
    void anUpdateReadsTheColumnsOfItsConditionAndValues() {
        Analysis update = analyze("UPDATE orders SET total = 0 WHERE id = 1");

        assertThat(writes(update)).containsExactly("CHANGE public.orders");
        assertThat(reads(update)).containsExactly("public.orders[id]");
        assertThat(update.has(Trait.SCANS)).isFalse();
    }

    @Test
    void aMergeWritesInTheWaysOfItsBranches() {
        String merge =
                "MERGE INTO archive.people a USING people p ON a.id = p.id WHEN NOT MATCHED THEN INSERT VALUES (p.id)";

        assertThat(writes(merge)).containsExactly("APPEND archive.people");
        assertThat(writes(merge + " WHEN MATCHED THEN DELETE"))
                .containsExactly("APPEND archive.people", "CHANGE archive.people");
        assertThat(reads(merge)).containsExactly("archive.people[id]", "public.people[id]");
    }

    @Test
    void aWriteInACommonTableMakesTheQueryAWrite() {
        Analysis moved = analyze("WITH gone AS (DELETE FROM orders RETURNING id) SELECT count(*) FROM gone");

        assertThat(moved.kind()).isEqualTo(StatementKind.WRITING_SELECT);
        assertThat(writes(moved)).containsExactly("CHANGE public.orders");
        assertThat(moved.withoutWrites().writes()).isEmpty();
    }

    @Test
    void aWriteThroughAViewNamesItsTable() {
        assertThat(analyze("DELETE FROM names WHERE id = 1").changedTable())
                .contains(new RelationName("public", "people"));
    }

    @Test
    void definitionsSayWhatTheyCreateAlterAndDrop() {
        Analysis copy = analyze("CREATE TABLE archive.totals AS SELECT total FROM orders");

        assertThat(copy.kind()).isEqualTo(StatementKind.CREATE_TABLE_AS);
        assertThat(writes(copy)).contains("CREATE archive.totals");
        assertThat(reads(copy)).contains("public.orders[total]");
        assertThat(writes("DROP TABLE tickets")).containsExactly("DROP public.tickets");
        assertThat(writes("ALTER TABLE tickets ALTER draw DROP DEFAULT")).contains("ALTER public.tickets");
    }

    @Test
    void volatilityIsThatOfTheOverloadThatWasChosen() {
        assertThat(volatility("date_trunc('day', timestamp '2020-01-01')")).isEqualTo(Volatility.IMMUTABLE);
        assertThat(volatility("date_trunc('day', born)")).isEqualTo(Volatility.STABLE);
        assertThat(volatility("born + interval '1 day'")).isEqualTo(Volatility.STABLE);
        assertThat(volatility("born::date")).isEqualTo(Volatility.STABLE);
        assertThat(volatility("id::text || upper(name)")).isEqualTo(Volatility.IMMUTABLE);
        assertThat(analyze("SELECT n + 1 FROM counts").volatility()).isEqualTo(Volatility.IMMUTABLE);
        assertThat(volatility("id + random()")).isEqualTo(Volatility.VOLATILE);
    }

    @Test
    void aDefaultCountsOnlyIfItIsUsed() {
        assertThat(analyze("INSERT INTO tickets (id) VALUES (1)").volatility()).isEqualTo(Volatility.VOLATILE);
        assertThat(analyze("INSERT INTO tickets VALUES (1, 0.5)").volatility()).isEqualTo(Volatility.IMMUTABLE);
    }

    @Test
    void theClockAndTheServerAreOutsideTheSnapshotAndTheSettingsAreNot() {
        for (String query : List.of(
                "SELECT localtimestamp",
                "SELECT age(born) FROM people",
                "SELECT pg_backend_pid()",
                "SELECT current_setting('TimeZone')",
                "SELECT relname FROM pg_class",
                "SELECT id FROM people TABLESAMPLE SYSTEM (10)")) {
            assertThat(analyze(query).traits()).as(query).contains(Trait.READS_OUTSIDE_SNAPSHOT);
        }
        assertThat(analyze("SELECT to_char(born, 'YYYY'), current_date FROM people")
                        .traits())
                .containsExactly(Trait.SCANS);
    }

    @Test
    void timeTravelNamesItsTable() {
        Analysis past = analyze("SELECT 1 FROM people AT (VERSION => 3)");

        assertThat(past.traits()).contains(Trait.TIME_TRAVEL, Trait.READS_OUTSIDE_SNAPSHOT);
        assertThat(past.reads()).containsKey(new RelationName("public", "people"));
    }

    @Test
    void locksAreThoseThatItAsksFor() {
        assertThat(analyze("SELECT * FROM (SELECT id FROM people FOR NO KEY UPDATE) p")
                        .rowLocks())
                .extracting(RowLock::kind)
                .containsExactly(StatementKind.SELECT_FOR_NO_KEY_UPDATE);
        assertThat(analyze("SELECT substring(name FOR 1) FROM people").rowLocks())
                .isEmpty();
        assertThat(analyze("SELECT pg_try_advisory_lock(1)").traits()).contains(Trait.ADVISORY_LOCKS);
    }

    @Test
    void whatDuckDbResolvesMakesItIncomplete() {
        Analysis macro = analyze("SELECT my_macro(id) FROM people");
        Analysis quoted = analyze("SELECT 1 FROM query('SELECT uuid() FROM archive.people')");

        assertThat(macro.complete()).isFalse();
        assertThat(macro.engineCalls()).contains("my_macro");
        assertThat(quoted.reads()).containsKey(new RelationName("archive", "people"));
        assertThat(quoted.volatility()).isEqualTo(Volatility.VOLATILE);
        assertThat(analyze("SELECT id FROM foreign_view").complete()).isFalse();
    }

    @Test
    void theFallbackTellsAWritesTargetFromWhatItReads() {
        Analysis insert = TokenAnalysis.of("INSERT INTO lake.s.t FROM u JOIN temp.main.v USING (id)", "lake");

        assertThat(writes(insert)).containsExactly("APPEND s.t");
        assertThat(insert.reads())
                .containsKeys(new RelationName("", "u"), RelationName.temporary("v"))
                .doesNotContainKey(new RelationName("s", "t"));
        assertThat(insert.complete()).isFalse();
        assertThat(TokenAnalysis.of("DROP TABLE lake.s.t", "lake").reads()).isEmpty();
        assertThat(TokenAnalysis.of("ALTER TABLE s.t RENAME TO u", "lake")
                        .writes()
                        .getFirst()
                        .renamed())
                .contains(new RelationName("s", "u"));
    }

    @Test
    void filesThatAreAddedToAComputedTableMayBeInAny() {
        assertThat(writes(TokenAnalysis.of("CALL ducklake_add_data_files('lake', 't', 'f', schema => 's')", "lake")))
                .containsExactly("ADD_FILES s.t");
        assertThat(TokenAnalysis.of("CALL ducklake_add_data_files('lake', lower('T'), 'f')", "lake")
                        .writes())
                .containsExactly(new Write(RelationName.ANY, Write.Mode.ADD_FILES));
    }

    private static Analysis analyze(String sql) {
        Translator translator =
                new Translator(Lexer.statements(sql).getFirst(), Map.of(), LAKE, ChangePlanner.Mode.VALUES);
        return translator
                .define(Sql::text)
                .orElseGet(() -> translator.translate(Translator.Destination.CLIENT))
                .analysis();
    }

    private static Volatility volatility(String expression) {
        return analyze("SELECT " + expression + " FROM people").volatility();
    }

    private static List<String> reads(String sql) {
        return reads(analyze(sql));
    }

    private static List<String> reads(Analysis analysis) {
        return analysis.reads().entrySet().stream()
                .map(read -> shown(read.getKey()) + new TreeSet<>(read.getValue()))
                .sorted()
                .toList();
    }

    private static List<String> writes(String sql) {
        return writes(analyze(sql));
    }

    private static List<String> writes(Analysis analysis) {
        return analysis.writes().stream()
                .map(write -> write.mode() + " " + shown(write.relation()))
                .sorted()
                .toList();
    }

    private static String shown(RelationName relation) {
        return relation.schema() + "." + relation.name();
    }
}
