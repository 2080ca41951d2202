package io.lakegate.gateway.cli;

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
        sortOptions = false,
        subcommands = {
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
            HelpCommand.class
        })
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        System.exit(commands().execute(arguments));
    }

    static CommandLine commands() {
        CommandLine commands = new CommandLine(new Main()).setExpandAtFiles(false);
        commands.setExecutionExceptionHandler((failure, command, _) -> {
            command.getErr().println("lakegate: " + Faults.describe(failure));
            return 1;
        });
        return commands;
    }
}
