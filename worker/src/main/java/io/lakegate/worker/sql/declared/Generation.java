package io.lakegate.worker.sql.declared;

import java.util.List;

/**
 * The expression of a generated column.
 *
 * @param expression in PostgreSQL's SQL, with each column bare and in quotes
 * @param columns those that it reads
 */
public record Generation(String expression, Constraint.Shown shown, List<String> columns) {}
