package io.lakegate.gateway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

class CommandsTest {
    /** Calls the function that the script has registered, as bash does at a Tab. */
    private static final String TAB = """
            source ./completion
            read -r -a registered <<<"$(complete -p lakegate | sed 's/.* -F //')"
            COMP_WORDS=(lakegate "$@") COMP_CWORD=$# COMP_LINE="lakegate $*"
            "${registered[0]}" 2>/dev/null
            printf '%s\\n' "${COMPREPLY[@]}"
            """;

    @TempDir
    private Path folder;

    static Set<String> commands() {
        return Main.commands().getSubcommands().keySet();
    }

    @ParameterizedTest
    @MethodSource("commands")
    void helpDescribesTheCommandAndEachOfItsArguments(String name) {
        StringWriter out = new StringWriter();
        CommandLine commands = Main.commands().setOut(new PrintWriter(out));

        assertThat(commands.execute(name, "--help")).isZero();

        var command = commands.getSubcommands().get(name).getCommandSpec();
        assertThat(out.toString()).contains("Usage: lakegate " + name);
        assertThat(command.usageMessage().description()).isNotEmpty();
        assertThat(command.args())
                .allSatisfy(argument -> assertThat(argument.description()).isNotEmpty());
    }

    @Test
    void demoIsRefusedWithAConfigurationFile() {
        StringWriter err = new StringWriter();

        int exitCode = Main.commands().setErr(new PrintWriter(err)).execute("serve", "--demo", "--config", "absent");

        assertThat(exitCode).isEqualTo(2);
        assertThat(err.toString()).startsWith("--demo fills the default tenant");
    }

    @Test
    void bashCompletesCommandsOptionsAndFiles() throws Exception {
        Files.writeString(folder.resolve("completion"), CompletionCommand.script());
        Files.writeString(folder.resolve("my lake.yaml"), "");

        assertThat(complete("")).containsAll(commands());
        assertThat(complete("ser")).containsExactly("serve");
        assertThat(complete("serve", "--d")).containsExactlyInAnyOrder("--data-dir", "--demo");
        assertThat(complete("migrate", "sales", "--dr")).containsExactly("--dry-run");
        assertThat(complete("warm-up", "--h")).containsExactly("--help");
        assertThat(complete("check", "--config", "my")).containsExactly("my lake.yaml");
    }

    private List<String> complete(String... words) throws IOException {
        List<String> command = new ArrayList<>(List.of("bash", "--norc", "-c", TAB, "bash"));
        command.addAll(List.of(words));
        Process bash = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        return new String(bash.getInputStream().readAllBytes(), UTF_8).lines().toList();
    }
}
