package io.lakegate.it.clients;

import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 30, unit = TimeUnit.MINUTES)
class DataFramesJob {
    @ParameterizedTest
    @ValueSource(strings = {"psycopg", "psycopg2"})
    void sqlAlchemyMapsAndReflects(String driver) {
        Trial.of("SQLAlchemy with " + driver, Tools.pinned("dataframes", "SQLAlchemy"))
                .run(PythonScript.of("dataframes", "sqlalchemy_job.py", driver));
    }

    @Test
    void pandasReadsAndWrites() {
        Trial.of("pandas", Tools.pinned("dataframes", "pandas")).run(PythonScript.of("dataframes", "pandas_job.py"));
    }

    @Test
    void polarsReadsAndWrites() {
        Trial.of("Polars", Tools.pinned("dataframes", "polars")).run(PythonScript.of("dataframes", "polars_job.py"));
    }
}
