package io.lakegate.gateway.login;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.KeySourceException;
import com.nimbusds.jose.jwk.source.JWKSourceBuilder;
import com.nimbusds.jose.jwk.source.RateLimitReachedException;
import com.nimbusds.jose.proc.BadJOSEException;
import com.nimbusds.jose.proc.DefaultJOSEObjectTypeVerifier;
import com.nimbusds.jose.proc.JWSVerificationKeySelector;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.nimbusds.jwt.proc.BadJWTException;
import com.nimbusds.jwt.proc.DefaultJWTClaimsVerifier;
import com.nimbusds.jwt.proc.DefaultJWTProcessor;
import io.lakegate.config.Oidc;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.text.ParseException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks the tokens of single sign-on. */
final class Tokens {
    private static final Logger LOG = LoggerFactory.getLogger(Tokens.class);
    private static final int CLOCK_SKEW_SECONDS = 5;
    private static final Duration KEYS_LAST = Duration.ofMinutes(1);
    private static final Duration KEYS_LAST_IN_AN_OUTAGE = Duration.ofHours(1);
    private static final Duration FETCH_PATIENCE = Duration.ofSeconds(20);

    /** A token with an unknown key has the keys fetched again, at most twice in this time. */
    private static final Duration FETCH_INTERVAL = Duration.ofSeconds(2);

    private final Oidc oidc;
    private final IssuerKeys keys;
    private final DefaultJWTProcessor<SecurityContext> processor = new DefaultJWTProcessor<>();

    Tokens(Oidc oidc) {
        this.oidc = oidc;
        keys = new IssuerKeys(oidc);
        Set<JWSAlgorithm> algorithms = new HashSet<>(JWSAlgorithm.Family.RSA);
        algorithms.addAll(List.of(JWSAlgorithm.ES256, JWSAlgorithm.ES384, JWSAlgorithm.ES512));
        processor.setJWSKeySelector(new JWSVerificationKeySelector<>(
                algorithms,
                JWKSourceBuilder.create(keys)
                        .cache(KEYS_LAST.toMillis(), FETCH_PATIENCE.toMillis())
                        .refreshAheadCache(false)
                        .rateLimited(FETCH_INTERVAL.toMillis())
                        .outageTolerant(KEYS_LAST_IN_AN_OUTAGE.toMillis())
                        .build()));
        processor.setJWSTypeVerifier(new DefaultJOSEObjectTypeVerifier<>(
                JOSEObjectType.JWT, new JOSEObjectType("at+jwt"), new JOSEObjectType("application/at+jwt"), null));
        DefaultJWTClaimsVerifier<SecurityContext> claims = new DefaultJWTClaimsVerifier<>(
                oidc.audience(),
                new JWTClaimsSet.Builder().issuer(oidc.issuer()).build(),
                Set.of("exp"));
        claims.setMaxClockSkew(CLOCK_SKEW_SECONDS);
        processor.setJWTClaimsSetVerifier(claims);
    }

    Oidc oidc() {
        return oidc;
    }

    /** The configured groups that the token names, or nothing if it does not prove this user. It may block. */
    Optional<Set<String>> groupsOf(String user, String token) {
        String fault;
        try {
            JWTClaimsSet claims = processor.process(SignedJWT.parse(token.strip()), null);
            fault = faultIn(claims, user);
            if (fault == null) {
                Object claimed = claims.getClaim(oidc.groupsClaim());
                Stream<?> groups = claimed instanceof List<?> list ? list.stream() : Stream.ofNullable(claimed);
                return Optional.of(groups.map(String::valueOf)
                        .filter(oidc.groups()::containsKey)
                        .collect(Collectors.toUnmodifiableSet()));
            }
        } catch (KeySourceException e) {
            if (keys.isFailing() || !(e instanceof RateLimitReachedException)) {
                throw new SqlException(SqlState.CANNOT_CONNECT_NOW, "the keys for single sign-on cannot be read")
                        .withHint("Try again later. The gateway's log says why.");
            }
            fault = "its key is not known";
        } catch (BadJWTException e) {
            fault = String.valueOf(e.getMessage());
        } catch (BadJOSEException | JOSEException e) {
            // These messages, and the parser's, can quote the token.
            fault = "its type, algorithm, key or signature is not accepted";
        } catch (ParseException | RuntimeException e) {
            fault = "it is no signed JWT";
        }
        LOG.atInfo().addKeyValue("user", user).addKeyValue("reason", fault).log("token refused");
        return Optional.empty();
    }

    private @Nullable String faultIn(JWTClaimsSet claims, String user) {
        if (claims.getExpirationTime() == null) {
            return "it has no expiry";
        }
        if (!user.equals(claims.getClaim(oidc.userClaim()))) {
            return "its claim \"%s\" is not the user's name".formatted(oidc.userClaim());
        }
        boolean unverified = oidc.userClaim().equals("email")
                && String.valueOf(claims.getClaim("email_verified")).equals("false");
        return unverified ? "its email address is not verified" : null;
    }
}
