package io.lakegate.gateway.login;

import com.nimbusds.jose.KeySourceException;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.source.JWKSetCacheRefreshEvaluator;
import com.nimbusds.jose.jwk.source.JWKSetSource;
import com.nimbusds.jose.jwk.source.JWKSetUnavailableException;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jose.util.DefaultResourceRetriever;
import com.nimbusds.jose.util.JSONObjectUtils;
import io.lakegate.config.Oidc;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.ParseException;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads an issuer's public keys, from a file or by OpenID Connect's discovery. It blocks. */
final class IssuerKeys implements JWKSetSource<SecurityContext> {
    private static final Logger LOG = LoggerFactory.getLogger(IssuerKeys.class);
    private static final int WAIT_MILLIS = 5000;
    private static final int MAX_BYTES = 1 << 20;

    private final Oidc oidc;
    private volatile boolean failing;

    IssuerKeys(Oidc oidc) {
        this.oidc = oidc;
    }

    /** Whether the last reading failed. */
    boolean isFailing() {
        return failing;
    }

    @Override
    public JWKSet getJWKSet(JWKSetCacheRefreshEvaluator refresh, long now, @Nullable SecurityContext context)
            throws KeySourceException {
        try {
            JWKSet keys = read();
            failing = false;
            return keys;
        } catch (IOException e) {
            LOG.warn("auth.oidc: {}", e.getMessage());
            failing = true;
            throw new JWKSetUnavailableException("the issuer's keys cannot be read", e);
        }
    }

    JWKSet read() throws IOException {
        Path file = oidc.jwksFile();
        try {
            JWKSet keys = JWKSet.parse(
                            file == null
                                    ? fetch(discover())
                                    : Files.readString(file).replaceFirst("^\uFEFF", ""))
                    .toPublicJWKSet();
            if (keys.isEmpty()) {
                throw new IOException("there is no public key");
            }
            return keys;
        } catch (IOException | ParseException e) {
            throw new IOException(
                    "cannot read the keys of %s: %s".formatted(file == null ? oidc.issuer() : file, e), e);
        }
    }

    private String discover() throws IOException, ParseException {
        Map<String, Object> document = JSONObjectUtils.parse(
                fetch(oidc.issuer().replaceFirst("/$", "") + "/.well-known/openid-configuration"));
        if (!oidc.issuer().equals(document.get("issuer"))) {
            throw new IOException(
                    "it calls itself \"%s\", and auth.oidc.issuer must say the same".formatted(document.get("issuer")));
        }
        if (!(document.get("jwks_uri") instanceof String url && Oidc.isSafeSource(url))) {
            throw new IOException("its jwks_uri is no https:// URL");
        }
        return url;
    }

    private static String fetch(String url) throws IOException {
        return new DefaultResourceRetriever(WAIT_MILLIS, WAIT_MILLIS, MAX_BYTES)
                .retrieveResource(URI.create(url).toURL())
                .getContent();
    }

    @Override
    public void close() {}
}
