package io.lakegate.it.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.Callable;

/** Lets the harness be called from lambdas and static initialisers, where a failure can only fail the test. */
final class Unchecked {
    private Unchecked() {}

    interface Action {
        void run() throws Exception;
    }

    static <T> T get(Callable<T> action) {
        try {
            return action.call();
        } catch (RuntimeException e) {
            throw e;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    static void run(Action action) {
        get(() -> {
            action.run();
            return null;
        });
    }
}
