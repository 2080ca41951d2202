package io.lakegate.it.faults;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Samples of what a process uses, from Linux's /proc. The first third of them is its warm-up. */
final class Usage {
    /** @param slack how much the median may rise, beyond a tenth, and still count as flat */
    private record Series(String name, long slack, List<Long> samples) {
        Series(String name, long slack) {
            this(name, slack, new ArrayList<>());
        }

        long median(int third) {
            int size = samples.size() / 3;
            return samples.subList(third * size, (third + 1) * size).stream()
                    .sorted()
                    .toList()
                    .get(size / 2);
        }

        long allowed() {
            return median(1) + Math.max(median(1) / 10, slack);
        }

        boolean grows() {
            return median(2) > allowed();
        }
    }

    private final String name;
    private final ProcessHandle process;
    private final Series memory = new Series("Resident memory, MB", 16);
    private final Series threads = new Series("Threads", 4);
    private final Series handles = new Series("File handles", 8);

    Usage(String name, ProcessHandle process) {
        this.name = name;
        this.process = process;
    }

    /** Takes one, and returns it as text. */
    String sample() throws IOException {
        if (!process.isAlive()) {
            throw new AssertionError("this process has died: " + name);
        }
        Path folder = Path.of("/proc", "" + process.pid());
        List<String> status = Files.readAllLines(folder.resolve("status"));
        memory.samples().add(field(status, "VmRSS:") / 1024);
        threads.samples().add(field(status, "Threads:"));
        try (Stream<Path> open = Files.list(folder.resolve("fd"))) {
            handles.samples().add(open.count());
        }
        return "%5d MB %3d threads %3d handles"
                .formatted(
                        memory.samples().getLast(),
                        threads.samples().getLast(),
                        handles.samples().getLast());
    }

    private static long field(List<String> status, String key) {
        return status.stream()
                .filter(line -> line.startsWith(key))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .sum();
    }

    boolean grows() {
        return Stream.of(memory, threads, handles).anyMatch(Series::grows);
    }

    List<String> rows() {
        return Stream.of(memory, threads, handles)
                .map(series -> "| %s | %s | %d | %d | %d | %s |"
                        .formatted(
                                name,
                                series.name(),
                                series.median(1),
                                series.median(2),
                                series.allowed(),
                                series.grows() ? "GROWS" : "flat"))
                .toList();
    }
}
