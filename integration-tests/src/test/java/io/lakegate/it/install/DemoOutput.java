package io.lakegate.it.install;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Output;
import org.awaitility.Awaitility;

/** What one {@code serve --demo} has printed. */
record DemoOutput(String text) {
    private static final String READY = "The demo is ready. Queries to try:\n";
    private static final String QUERY_END = ";\n\n";

    /** The log from this position on, once the demo has printed its queries there. */
    static DemoOutput await(Gateway gateway, int start) {
        String text = Awaitility.await()
                .until(
                        () -> gateway.log().substring(start),
                        log -> (log.contains(READY) && log.contains(QUERY_END)) || log.contains("unfinished"));
        assertThat(text).contains(READY);
        return new DemoOutput(text);
    }

    /** Pastes the queries into psql, and gives its output. */
    String runQueries(Endpoint lake) {
        String queries = text.substring(text.indexOf(READY) + READY.length(), text.lastIndexOf(QUERY_END) + 1);
        Output session = lake.psqlCommand("--no-align", "--set=ON_ERROR_STOP=1")
                .input(queries)
                .run();
        assertThat(queries).contains("AT (VERSION");
        assertThat(session.err()).isEmpty();
        return session.succeeded().out();
    }
}
