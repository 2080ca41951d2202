package io.lakegate.worker.sql.declared;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.sql.types.SqlType;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class RecordFormatTest {
    /** The views that a released Lakegate wrote into a lake. They must stay as they are. */
    static List<String> released() throws IOException {
        try (InputStream in = requireNonNull(RecordFormatTest.class.getResourceAsStream("/records/format-1.txt"))) {
            return new String(in.readAllBytes(), UTF_8).lines().toList();
        }
    }

    private static Declarations released(String name) throws IOException {
        return RecordFormat.parse(released().stream()
                .filter(view -> view.contains("\"public." + name + "\""))
                .findFirst()
                .orElseThrow());
    }

    @ParameterizedTest
    @MethodSource("released")
    void releasedRecordIsWrittenAgainToTheLetter(String view) {
        // But no row was ever checked against a foreign key.
        String honest = view.replaceAll("(\"cleared\":\\[]},\"status\":\\{\"validated\":)true", "$1false");

        assertThat(honest).endsWith(" AS " + RecordFormat.parse(view).toSql().text() + ";");
    }

    @Test
    void releasedRecordsKeepTheirMeaning() throws IOException {
        Declarations table = released("t");

        assertThat(table.column("code").type())
                .isEqualTo(SqlType.named("varchar").orElseThrow().withModifier(9));
        assertThat(table.column("code").defaultText()).isEqualTo("'a.b'::character varying");
        assertThat(table.column("id").identity()).isEqualTo(Identity.ALWAYS);
        assertThat(table.generations()).containsOnlyKeys("twice");
        assertThat(table.constraints().getFirst().condition()).isEqualTo("\"code\" <> ''");
        assertThat(requireNonNull(table.constraints().getLast().reference()).key())
                .isEqualTo(released("p").constraints().getFirst().oid());
        assertThat(requireNonNull(released("t_id_seq").sequence()).owner())
                .isEqualTo(new Sequence.Owner("t", "id", true));
        assertThat(requireNonNull(released("mood").userType()).labels()).containsExactly("sad", "ok");
        assertThat(released("v").uses()).containsExactly(new Declarations.Name("public", "t"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "it's \"quoted\" \\", "lake.t {DATA_PATH}", " '{\"version\":2}'", "é\n😀"})
    void anyTextComesBackAndGivesDuckLakeNothingToReplace(String text) {
        Declarations declared = Declarations.NONE
                .with(
                        text,
                        Declarations.Column.NONE
                                .withDefault(text)
                                .withNotNull(true)
                                .withDomain(7))
                .withQuery(text, List.of(new Declarations.Name(text, text)))
                .withComment(text)
                .materialized(false);
        String stored = declared.toSql().text();

        assertThat(RecordFormat.parse(stored)).isEqualTo(declared);
        assertThat(stored).doesNotContain(".", "{DATA_PATH}");
    }

    @Test
    void unknownKeysAreSkipped() {
        assertThat(RecordFormat.parse("SELECT '{\"version\":1,\"columns\":[],\"later\":[1]}'"))
                .isEqualTo(Declarations.NONE);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"version":4,"columns":[]}                              | has version 4, and this Lakegate reads 3
            {"version":0,"columns":[]}                              | is damaged
            {"version":1}                                           | is damaged
            {"version":1,"columns":[}                               | is damaged
            {"version":1,"columns":[{"identity":"NEVER"}]}          | is damaged
            {"version":1,"columns":[],"constraints":[{"name":"c"}]} | is damaged
            """)
    void newerOrDamagedRecordIsRefusedAndNeverWrittenOver(String json, String fault) {
        Declarations read = RecordFormat.parse("SELECT '" + json + "' AS declarations");

        assertThat(read.fault()).isEqualTo(fault);
        assertThatExceptionOfType(SqlException.class)
                .isThrownBy(read.withComment("changed")::toSql)
                .withMessageEndingWith(fault);
    }

    @Test
    void policiesTakeTheThirdVersionAndCloseTheirTableIfTheyCannotBeRead() {
        Access owned = Access.NONE.passing("ann", "ann").withGrants(ObjectKind.TABLE.initial("ann"));
        Declarations secured = Declarations.NONE.withAccess(owned.withRows(new RowSecurity(true, false, List.of())));
        String stored = secured.toSql().text();

        assertThat(Declarations.NONE.withAccess(owned).toSql().text()).contains("\"version\":1");
        assertThat(RecordFormat.parse(stored)).isEqualTo(secured);
        assertThat(RecordFormat.parse(stored.replace("\"version\":3", "\"version\":4"))
                        .access()
                        .rows())
                .isEqualTo(new RowSecurity(true, true, List.of()));
    }
}
