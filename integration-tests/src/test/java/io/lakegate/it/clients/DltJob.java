package io.lakegate.it.clients;

import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 30, unit = TimeUnit.MINUTES)
class DltJob {
    @Test
    void loadsWithEachDispositionThroughSchemaChanges() {
        Trial.of("dlt", Tools.pinned("dlt", "dlt")).run(PythonScript.of("dlt", "dlt_job.py"));
    }
}
