package io.lakegate.it.clients;

import org.junit.jupiter.api.Test;

class Psycopg3IT {
    @Test
    void everyFeatureWorksAsOnPostgres() {
        Trial.of("psycopg 3", Tools.pinned("python-drivers", "psycopg"))
                .run(PythonScript.of("python-drivers", "psycopg3_job.py"));
    }
}
