package io.lakegate.it.bench;

/** One thing to measure on every server. */
interface Workload {
    /** What {@code --workload} calls it. */
    String name();

    /** Loads the tables that it needs, checks every answer, and reports its figures. */
    void run(Stage stage, Report report) throws Exception;
}
