package io.lakegate.worker.sql.change;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * Which statements of a batch can run at once.
 *
 * @param key the parameters that choose a statement's rows. Statements that agree in them run one after the other. None
 *     if the translation has no need of that
 * @param commutes whether a statement may overtake an earlier one that has another key
 * @param onlyAppends whether each statement inserts exactly one row, whatever the others do
 */
public record BatchOrder(List<Integer> key, boolean commutes, boolean onlyAppends) {
    public static final BatchOrder APPENDS = new BatchOrder(List.of(), false, true);

    /**
     * The positions of the statements that run first. The first statement is always among them.
     *
     * @param keys gives the values of a statement's {@link #key}
     */
    public <T> List<Integer> firstRound(List<T> statements, Function<T, List<?>> keys) {
        List<Integer> round = new ArrayList<>();
        Set<List<?>> seen = new HashSet<>();
        for (int i = 0; i < statements.size(); i++) {
            if (key.isEmpty() || seen.add(keys.apply(statements.get(i)))) {
                round.add(i);
            } else if (!commutes) {
                break;
            }
        }
        return round;
    }
}
