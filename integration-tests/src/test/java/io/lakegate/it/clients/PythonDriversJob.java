package io.lakegate.it.clients;

import org.junit.jupiter.api.Test;

class PythonDriversJob {
    @Test
    void psycopg2WorksAsOnPostgres() {
        Trial.of("psycopg2", Tools.pinned("python-drivers", "psycopg2-binary"))
                .gap("LATIN1", "a client encoding other than UTF8 is refused")
                .run(PythonScript.of("python-drivers", "psycopg2_job.py"));
    }

    @Test
    void asyncpgWorksAsOnPostgres() {
        Trial.of("asyncpg", Tools.pinned("python-drivers", "asyncpg"))
                .run(PythonScript.of("python-drivers", "asyncpg_job.py"));
    }
}
