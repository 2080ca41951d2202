package io.lakegate.gateway.control;

import io.lakegate.config.Secret;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A login that SQL has made, as the control database holds it.
 *
 * @param connectionLimit negative is none
 * @param verifier SCRAM's, in PostgreSQL's form; null if the role has no password
 */
public record LoginRow(
        String tenant,
        String id,
        String name,
        boolean canLogin,
        @Nullable Instant validUntil,
        int connectionLimit,
        @Nullable Secret verifier) {
    public boolean hasExpired() {
        return validUntil != null && !validUntil.isAfter(Instant.now());
    }
}
