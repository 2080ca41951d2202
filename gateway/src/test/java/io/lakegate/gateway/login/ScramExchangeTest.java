package io.lakegate.gateway.login;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakegate.protocol.SqlException;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The values are those of the example in RFC 7677. */
class ScramExchangeTest {
    private static final byte[] SALT = Base64.getDecoder().decode("W22ZaJ0SNY7soEsUEjb6gQ==");
    private static final ScramVerifier PENCIL = ScramVerifier.of("pencil", SALT);
    private static final String SERVER_NONCE = "%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0";
    private static final String NONCE = "r=rOprNGfwEbeRWgbNEkqO" + SERVER_NONCE;
    private static final String FIRST = "n,,n=user,r=rOprNGfwEbeRWgbNEkqO";
    private static final String PROOF = "p=dHzbZapWIk4jUhN+Ute9ytag9zjfMHgsqmmiz7AndVQ=";
    private static final String FINAL = "c=biws," + NONCE + "," + PROOF;

    @Test
    void rightProofEarnsTheServerSignature() {
        ScramExchange exchange = new ScramExchange(List.of(ScramVerifier.parse(PENCIL.format())), null, SERVER_NONCE);

        assertThat(exchange.challenge(FIRST)).isEqualTo(NONCE + ",s=W22ZaJ0SNY7soEsUEjb6gQ==,i=4096");
        assertThat(exchange.conclude(FINAL)).contains("v=6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=");
    }

    @Test
    void unknownUserLooksLikeAWrongPassword() {
        ScramExchange known = new ScramExchange(List.of(ScramVerifier.of("pen", SALT)), null, SERVER_NONCE);
        ScramExchange unknown = new ScramExchange(List.of(ScramVerifier.unsatisfiable(SALT)), null, SERVER_NONCE);

        assertThat(unknown.challenge(FIRST)).isEqualTo(known.challenge(FIRST));
        assertThat(known.conclude(FINAL)).isEmpty();
        assertThat(unknown.conclude(FINAL)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "n,,n=",
                "x,,n=,r=a",
                "p=tls-server-end-point,,n=,r=a",
                "n,a=other,n=,r=a",
                "n,,m=more,n=,r=a",
                "n,,r=a,n=",
                "n,,n=,r=a b"
            })
    void badFirstMessageIsRefused(String message) {
        assertThatThrownBy(() -> new ScramExchange(List.of(PENCIL), null, SERVER_NONCE).challenge(message))
                .isInstanceOf(SqlException.class);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "c=eSws," + NONCE + "," + PROOF,
                "c=biws,r=other," + PROOF,
                "c=biws," + NONCE + ",p=AAAA",
                "c=biws," + NONCE + ",p=!",
                FINAL + ",x=1"
            })
    void badFinalMessageIsRefused(String message) {
        ScramExchange exchange = new ScramExchange(List.of(PENCIL), null, SERVER_NONCE);
        exchange.challenge(FIRST);

        assertThatThrownBy(() -> exchange.conclude(message)).isInstanceOf(SqlException.class);
    }

    @Test
    void bindingNeedsACertificate() {
        assertThatThrownBy(() -> new ScramExchange(List.of(PENCIL), null, SERVER_NONCE).select(ScramExchange.BOUND))
                .hasMessageContaining("invalid SASL authentication mechanism");
    }

    @Test
    void verifierDoesNotPrint() {
        assertThat(PENCIL.toString()).doesNotContain("W22Z");
    }
}
