package io.lakegate.worker.job;

import java.io.IOException;
import java.util.List;

/** Work that is asked for by its name in {@link Jobs}. */
public interface Job {
    /** Gives the result's lines. An SqlException reaches the caller whole, and any other failure as its message. */
    List<String> run(JobContext context, List<String> arguments) throws IOException;
}
