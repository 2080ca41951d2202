package io.lakegate.gateway.login;

import com.ongres.scram.common.util.TlsServerEndpoint;
import io.lakegate.config.Config;
import io.lakegate.config.ConfigException;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.NoSuchAlgorithmException;
import java.security.cert.X509Certificate;
import org.jspecify.annotations.Nullable;

/** The gateway's side of TLS, with the operator's certificate or one of its own. */
final class ServerTls {
    private final SslContext context;
    private final byte @Nullable [] certificateHash;
    private final boolean required;

    private ServerTls(KeyFiles files, boolean required) throws IOException, GeneralSecurityException {
        this.context = SslContextBuilder.forServer(files.key(), files.chain())
                .protocols("TLSv1.3", "TLSv1.2")
                .build();
        this.certificateHash = hash(files.chain().getFirst());
        this.required = required;
    }

    /** Null if TLS is disabled. */
    static @Nullable ServerTls load(Config config) throws IOException {
        Config.Tls tls = config.tls();
        if (tls.mode() == Config.Tls.Mode.DISABLE) {
            return null;
        }
        Path certificate = tls.cert();
        Path key = tls.key();
        if (certificate == null || key == null) {
            certificate = config.dataDir().resolve("tls/server.crt");
            key = config.dataDir().resolve("tls/server.key");
            if (!Files.exists(certificate) || !Files.exists(key)) {
                SelfSignedCertificate.write(certificate, key, config.listen().host());
            }
        }
        try {
            return new ServerTls(KeyFiles.read(certificate, key), tls.mode() == Config.Tls.Mode.REQUIRE);
        } catch (GeneralSecurityException e) {
            throw new ConfigException("tls: cannot use the certificate %s with the key %s: %s"
                    .formatted(certificate, key, e.getMessage()));
        }
    }

    private static byte @Nullable [] hash(X509Certificate certificate) throws GeneralSecurityException {
        try {
            return TlsServerEndpoint.getChannelBindingHash(certificate);
        } catch (NoSuchAlgorithmException e) {
            // RFC 5929 defines no binding for a signature without a separate hash, such as Ed25519.
            return null;
        }
    }

    boolean required() {
        return required;
    }

    /** What SCRAM binds a login to, or null if this certificate allows no binding. */
    byte @Nullable [] certificateHash() {
        return certificateHash;
    }

    SslHandler newHandler(ByteBufAllocator allocator) {
        SslHandler handler = context.newHandler(allocator);
        // The login timeout covers the handshake.
        handler.setHandshakeTimeoutMillis(0);
        return handler;
    }
}
