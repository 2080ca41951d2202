package io.lakegate.worker.sql.rules;

import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Source;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Pointing views at a renamed relation, which may wait until the transaction needs them or commits.
 *
 * @param unaffected tells the statements that may run first
 * @param work finds the views anew, and gives its statements to the consumer
 */
public record DeferredRebinding(Predicate<Source> unaffected, Consumer<Consumer<Sql>> work) {}
