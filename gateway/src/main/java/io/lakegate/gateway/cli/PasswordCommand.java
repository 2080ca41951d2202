package io.lakegate.gateway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.gateway.login.ScramVerifier;
import io.lakegate.gateway.secret.PrivateFiles;
import java.io.BufferedReader;
import java.io.Console;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Objects;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

@Command(
        name = "password",
        description = "Reads a password from standard input, and prints its SCRAM-SHA-256 verifier for the"
                + " configuration file.")
final class PasswordCommand implements Callable<Integer> {
    @Override
    public Integer call() throws IOException {
        String password = read();
        if (password.isEmpty()) {
            throw new IOException("the password is empty. Give it on the first line of standard input.");
        }
        System.out.println(ScramVerifier.of(password).format());
        return 0;
    }

    @SuppressWarnings("SystemConsoleNull") // From Java 25 there is again no console without a terminal.
    private static String read() throws IOException {
        Console console = System.console();
        if (console != null) {
            return new String(Objects.requireNonNullElse(console.readPassword("Password: "), new char[0]));
        }
        String line = new BufferedReader(new InputStreamReader(System.in, UTF_8.newDecoder())).readLine();
        return PrivateFiles.firstLine(Objects.requireNonNullElse(line, ""));
    }
}
