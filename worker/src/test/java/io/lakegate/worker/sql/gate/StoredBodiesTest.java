package io.lakegate.worker.sql.gate;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.types.Volatility;
import java.util.List;
import org.junit.jupiter.api.Test;

class StoredBodiesTest {
    private static final RelationName VIEW = new RelationName("s", "v");

    private final StoredBodies bodies = new StoredBodies("lake");

    @Test
    void aViewLeadsToTheMacrosThatItCalls() {
        bodies.add(VIEW, "SELECT Dice() FROM {DUCKLAKE_CATALOG}.s.t");
        bodies.add(new RelationName("main", "dice"), "random()");

        List<Analysis> reached = bodies.reachedFrom(List.of(VIEW));

        assertThat(reached.getFirst().reads()).containsOnlyKeys(new RelationName("s", "t"));
        assertThat(reached.getLast().volatility()).isEqualTo(Volatility.VOLATILE);
    }

    @Test
    void aNameWithoutASchemaMayMeanAViewInAny() {
        bodies.add(VIEW, "SELECT 1");

        assertThat(bodies.reachedFrom(List.of(new RelationName("", "V")))).hasSize(1);
        assertThat(bodies.reachedFrom(List.of(new RelationName("other", "v")))).isEmpty();
    }

    @Test
    void aCircleOfViewsEnds() {
        bodies.add(VIEW, "FROM s.w");
        bodies.add(new RelationName("s", "w"), "FROM s.v");

        assertThat(bodies.reachedFrom(List.of(VIEW))).hasSize(2);
    }

    @Test
    void aBodyThatCannotBeReadMayReadAnything() {
        bodies.add(VIEW, "SELECT 'unfinished");

        assertThat(bodies.reachedFrom(List.of(VIEW)).getFirst().reads()).containsKey(RelationName.ANY);
    }
}
