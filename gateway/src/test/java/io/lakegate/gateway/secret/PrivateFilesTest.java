package io.lakegate.gateway.secret;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PrivateFilesTest {
    @TempDir
    Path folder;

    @Test
    void secretIsGeneratedOnceForItsOwnerAlone() throws IOException {
        Path file = folder.resolve("new/secret");

        String secret = PrivateFiles.keptSecret(file);

        assertThat(PrivateFiles.keptSecret(file)).isEqualTo(secret).hasSize(40);
        assertThat(PrivateFiles.keptSecret(folder.resolve("other"))).isNotEqualTo(secret);
        assertThat(Files.getPosixFilePermissions(file)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    @Test
    void fileSavedOnWindowsGivesTheShellTheSameSecret() throws IOException {
        Path file = Files.writeString(folder.resolve("secret"), "\uFEFFmy own\r\n\r\n");

        assertThat(PrivateFiles.keptSecret(file)).isEqualTo("my own");
        assertThat(Files.readString(file)).isEqualTo("my own\n");
    }

    @Test
    void emptyFileIsNoSecret() throws IOException {
        Path file = Files.writeString(folder.resolve("secret"), "\n");

        assertThatThrownBy(() -> PrivateFiles.keptSecret(file)).hasMessageContaining(file.toString());
    }
}
