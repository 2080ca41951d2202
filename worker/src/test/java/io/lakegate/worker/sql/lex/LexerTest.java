package io.lakegate.worker.sql.lex;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakegate.config.SqlText;
import io.lakegate.protocol.SqlException;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import org.junit.jupiter.api.Test;

class LexerTest {
    private static List<String> values(String sql) {
        List<Token> tokens = Lexer.statements(sql).getFirst().tokens();
        return tokens.subList(0, tokens.size() - 1).stream().map(Token::value).toList();
    }

    @Test
    void semicolonsInsideQuotesAndCommentsEndNothing() {
        String sql = "SELECT ';', \";\", $a$;$b$;$a$, E'\\';' /* ; /* ; */ ; */ -- ;\n; ; SELECT 2";
        assertThat(Lexer.statements(sql)).hasSize(2);
        assertThat(values(sql)).containsExactly("select", ";", ",", ";", ",", ";$b$;", ",", "';");
    }

    @Test
    void everyStringFormIsDecoded() {
        assertThat(values("E'a\\tb\\101\\x41\\u00e9\\xc3\\xa9\\q'")).containsExactly("a\tbAAééq");
        assertThat(values("E'\\ud83d\\ude00' U&'d\\0061t\\+000061' U&\"!0061\" UESCAPE '!'"))
                .containsExactly("😀", "data", "a");
        assertThat(values("'a' -- joined\n 'b' 'c' N'd' X'1F'")).containsExactly("ab", "c", "d", "x1F");
    }

    @Test
    void operatorsGiveUpTrailingSignsUnlessTheyAreNotPlainSql() {
        assertThat(values("a<=-1 @-2 ->>'k' +--c\n::int"))
                .containsExactly("a", "<=", "-", "1", "@-", "2", "->>", "k", "+", "::", "int");
    }

    @Test
    void onlyAsciiLettersFold() {
        assertThat(values("ÉCOLE \"MiXed\" a$1 $2 1.e3 .5 1_000"))
                .containsExactly("École", "MiXed", "a$1", "2", "1.e3", ".5", "1_000");
    }

    @Test
    void unfinishedTokenIsAnErrorAtItsStart() {
        for (String open : List.of("'a", "\"a", "$x$a", "/* /* */", "\"\"")) {
            assertThatThrownBy(() -> Lexer.statements("😀 " + open))
                    .isInstanceOfSatisfying(
                            SqlException.class,
                            error -> assertThat(error.fields()).containsEntry(SqlException.Field.POSITION, "3"));
        }
    }

    @Property(seed = "1", tries = 300)
    void quotedTextReadsBackWhole(@ForAll @Chars({'\'', '"', '\\', ';', '\n', '-', '/', '*', '$', 'é'}) String text) {
        assertThat(values(SqlText.literal(text) + " " + SqlText.identifier("x" + text)))
                .containsExactly(text, "x" + text);
    }
}
