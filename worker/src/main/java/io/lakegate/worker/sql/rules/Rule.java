package io.lakegate.worker.sql.rules;

/** Says one function, operator or cast in DuckDB's SQL. One that returns a set gives a list of its rows. */
@FunctionalInterface
public interface Rule {
    Value apply(Invocation call);
}
