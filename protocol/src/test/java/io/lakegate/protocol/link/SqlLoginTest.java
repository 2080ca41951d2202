package io.lakegate.protocol.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakegate.protocol.SqlException;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class SqlLoginTest {
    private static final String KEY = "A".repeat(43) + "=";

    @Test
    void fieldsTellAKeptPasswordFromARemovedOne() {
        for (String password : new String[] {null, "", "hush"}) {
            SqlLogin login = SqlLogin.of("7", "bi", true, Instant.MAX, -1, password);
            assertThat(SqlLogin.withFields(login.fields())).isEqualTo(login);
            assertThat(login + " " + new ControlReply.Question(1, 2, Topic.PUT_LOGIN, login.fields()))
                    .doesNotContain("hush");
        }
    }

    @Test
    void onlyHashesThatCannotWorkAreRefused() {
        SqlLogin.requireUsable("md5 is no hash");
        SqlLogin.requireUsable("SCRAM-SHA-256$4096:c2FsdA==$" + KEY + ":" + KEY);
        for (String bad : List.of(
                "md5" + "0f".repeat(16),
                "SCRAM-SHA-256$hush",
                "SCRAM-SHA-256$4096:$" + KEY + ":" + KEY,
                "SCRAM-SHA-256$4096:c$" + KEY + ":" + KEY)) {
            assertThatThrownBy(() -> SqlLogin.requireUsable(bad))
                    .isInstanceOf(SqlException.class)
                    .hasMessageNotContaining(bad);
        }
    }
}
