package io.lakegate.gateway.login;

import io.lakegate.config.Config;
import io.lakegate.gateway.control.LoginRow;
import java.util.List;

/** Whom a client claims to be, before it has proved anything. */
sealed interface Claimant {
    /** One that proves a password by SCRAM. */
    sealed interface WithPassword extends Claimant {
        List<ScramVerifier> verifiers();
    }

    /** @param verifiers one for each of the user's passwords, in their order */
    record OfFile(Config.User user, List<ScramVerifier> verifiers) implements WithPassword {}

    record OfSql(LoginRow row, List<ScramVerifier> verifiers) implements WithPassword {}

    /** It is challenged like any other, and fails only where a wrong password would. */
    record Unknown(List<ScramVerifier> verifiers) implements WithPassword {}

    record WithToken(Tokens tokens) implements Claimant {}
}
