package io.lakegate.gateway.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(
        name = "completion",
        description = "Prints a script that completes commands and options in bash. Use it with:"
                + " source <(lakegate completion)")
final class CompletionCommand implements Runnable {
    @Override
    public void run() {
        System.out.println(script());
    }

    static String script() {
        return AutoComplete.bash("lakegate", Main.commands());
    }
}
