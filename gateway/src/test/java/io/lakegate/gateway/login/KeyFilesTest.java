package io.lakegate.gateway.login;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeyFilesTest {
    private Path certificate;
    private Path key;

    @BeforeEach
    void makeFiles(@TempDir Path folder) throws IOException {
        certificate = folder.resolve("server.crt");
        key = folder.resolve("server.key");
        SelfSignedCertificate.write(certificate, key, "lake.example");
    }

    @Test
    void selfSignedCertificateNamesTheListeningHost() throws IOException, GeneralSecurityException {
        assertThat(KeyFiles.read(certificate, key).chain().getFirst().getSubjectAlternativeNames())
                .map(name -> name.get(1).toString())
                .contains("localhost", "127.0.0.1", "lake.example");
    }

    @Test
    void oneFileSavedOnWindowsMayHoldBoth() throws IOException, GeneralSecurityException {
        KeyFiles clean = KeyFiles.read(certificate, key);
        String both = Files.readString(certificate) + Files.readString(key);
        Files.writeString(key, "\uFEFF" + both.replace("\n", "\r\n"));

        assertThat(KeyFiles.read(key, key)).isEqualTo(clean);
    }

    @Test
    void keyOfAnotherCertificateIsRefused() throws IOException {
        SelfSignedCertificate.write(certificate.resolveSibling("other.crt"), key, "localhost");

        assertThatThrownBy(() -> KeyFiles.read(certificate, key)).hasMessageContaining("does not belong");
    }

    @Test
    void wrongFileIsNamedWithItsSetting() {
        Path absent = key.resolveSibling("absent");

        assertThatThrownBy(() -> KeyFiles.read(key, key)).hasMessageContainingAll("tls.cert", key.toString());
        assertThatThrownBy(() -> KeyFiles.read(certificate, certificate)).hasMessageContaining("tls.key");
        assertThatThrownBy(() -> KeyFiles.read(certificate, absent)).hasMessageContaining(absent.toString());
    }
}
