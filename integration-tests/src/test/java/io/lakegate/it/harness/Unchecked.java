package io.lakegate.it.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.Callable;

/** Lets the harness be called from lambdas and static initialisers, where a failure can only fail the test. */
public final class Unchecked {
    private Unchecked() {}

    public interface Action {
        void run() throws Exception;
    }

    public static <T> T get(Callable<T> action) {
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

    public static void run(Action action) {
        get(() -> {
            action.run();
            return null;
        });
    }
}
