package io.lakegate.it.bench;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;

/** Runs the contenders' trials in turns, so that a slow spell of the machine falls on all of them. */
final class Rounds<T> {
    static final String EMBEDDED = "DuckDB, embedded";

    private final Map<String, Callable<T>> trials = new LinkedHashMap<>();
    private final Map<String, List<T>> results = new LinkedHashMap<>();

    void add(String contender, Callable<T> trial) {
        trials.put(contender, trial);
        results.put(contender, new ArrayList<>());
    }

    /** The trial fails after a minute. Interrupting a virtual thread closes the socket that it waits on. */
    void addBounded(String contender, Callable<T> trial) {
        add(contender, () -> {
            var task = new FutureTask<>(trial);
            Thread.startVirtualThread(task);
            try {
                return task.get(1, TimeUnit.MINUTES);
            } finally {
                task.cancel(true);
            }
        });
    }

    /** A contender that fails is reported and drops out. */
    void run(int warmUpRounds, int measuredRounds, Report report) {
        var order = new ArrayList<>(trials.keySet());
        for (int round = -warmUpRounds; round < measuredRounds; round++) {
            for (String contender : List.copyOf(order)) {
                try {
                    T result = trials.get(contender).call();
                    if (round >= 0) {
                        results.get(contender).add(result);
                    }
                } catch (Exception | AssertionError failure) {
                    report.failure(contender, failure);
                    order.remove(contender);
                    results.remove(contender);
                }
            }
            Collections.rotate(order, 1);
        }
    }

    Map<String, Spread> spreads(ToDoubleFunction<T> figure) {
        var spreads = new LinkedHashMap<String, Spread>();
        results.forEach((contender, all) ->
                spreads.put(contender, Spread.of(all.stream().mapToDouble(figure))));
        return spreads;
    }

    /** A trial that repeats a short operation, and gives the mean time of one in microseconds. */
    static Callable<Double> meanMicroseconds(int repeats, Operation operation) {
        return () -> {
            long start = System.nanoTime();
            for (int done = 0; done < repeats; done++) {
                operation.run();
            }
            return (System.nanoTime() - start) / 1e3 / repeats;
        };
    }

    interface Operation {
        void run() throws Exception;
    }
}
