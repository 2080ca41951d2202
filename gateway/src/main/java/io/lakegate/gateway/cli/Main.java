package io.lakegate.gateway.cli;

import io.lakegate.gateway.startup.Subprocess;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.HelpCommand;
import picocli.CommandLine.ScopeType;

/** The entry point. The exit code is 0 for success, 1 for a fault, and 2 for a mistake in the command line. */
@Command(
        name = "lakegate",
        description = "Serves DuckLake to PostgreSQL clients.",
        scope = ScopeType.INHERIT,
        mixinStandardHelpOptions = true,
        versionProvider = VersionCommand.class,
        sortOptions = false)
public final class Main {
    private static final List<Class<?>> COMMANDS = List.of(
            ServeCommand.class,
            CheckCommand.class,
            DoctorCommand.class,
            BackupCommand.class,
            RestoreCommand.class,
            ClaimCommand.class,
            MigrateCommand.class,
            PasswordCommand.class,
            ExtensionsCommand.class,
            WarmUpCommand.class,
            CompletionCommand.class,
            VersionCommand.class,
            HelpCommand.class);

    private Main() {}

    public static void main(String[] arguments) {
        Subprocess.endWithParent();
        // Reading the annotations of all the commands would take a tenth of a gateway's start.
        boolean serves = arguments.length > 0 && arguments[0].equals("serve");
        System.exit(commands(serves ? List.of(ServeCommand.class) : COMMANDS).execute(arguments));
    }

    static CommandLine commands() {
        return commands(COMMANDS);
    }

    private static CommandLine commands(List<Class<?>> types) {
        CommandLine commands = new CommandLine(new Main());
        types.forEach(commands::addSubcommand);
        commands.setExpandAtFiles(false);
        commands.setExecutionExceptionHandler((failure, command, _) -> {
            command.getErr().println("lakegate: " + Faults.describe(failure));
            return 1;
        });
        return commands;
    }
}
