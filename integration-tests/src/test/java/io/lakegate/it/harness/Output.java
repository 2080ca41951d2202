package io.lakegate.it.harness;

import java.util.List;

/** How a program ended, and what it printed. */
public record Output(int exitCode, String out, String err) {
    /** This output, or a failure that shows it if the program did not exit with 0. */
    public Output succeeded() {
        if (exitCode != 0) {
            throw new AssertionError("exit code %d%n%s%s".formatted(exitCode, out, err));
        }
        return this;
    }

    /** The lines of standard output of a program that must have succeeded. */
    public List<String> lines() {
        return succeeded().out.lines().toList();
    }
}
