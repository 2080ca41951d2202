package io.lakegate.worker.sql.change;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.declared.Identity;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TableRulesTest {
    private static final Attribute PLAIN = Attribute.of(1, "v", SqlType.INT4, false);

    @Test
    void aTableWithoutRulesAllowsEveryFastPath() {
        assertThat(allowed(rules(PLAIN, Constraint.Kind.INDEX, Constraint.Kind.FOREIGN_KEY), "v"))
                .containsExactly(FastPath.values());
    }

    @Test
    void aRuleThatNeedsAQueryLeavesOnlyThePathsThatAddNoUncheckedRow() {
        for (TableRules rules : List.of(
                rules(PLAIN, Constraint.Kind.CHECK), rules(column("1", true, 0)), rules(column(null, false, 7)))) {
            assertThat(allowed(rules, "v")).containsExactly(FastPath.DIRECT_DELETE, FastPath.DEFERRED_INSERT);
        }
    }

    @Test
    void aKeyIsLeftToDuckDbOnlyByAnUpdateOfOtherColumns() {
        TableRules rules = rules(PLAIN, Constraint.Kind.UNIQUE);

        assertThat(allowed(rules, "v"))
                .containsExactly(FastPath.DIRECT_DELETE, FastPath.DEFERRED_INSERT, FastPath.CONSTANT_ROWS);
        assertThat(declined(rules, "other"))
                .containsExactly(FastPath.DIRECT_INSERT, FastPath.STREAMED_COPY, FastPath.DIRECT_COPY);
    }

    @Test
    void aKeyThatIsOnlyRecordedIsNoRule() {
        assertThat(TableRules.of(table(PLAIN, Constraint.Kind.UNIQUE), false, List.of())
                        .all())
                .isEmpty();
    }

    @Test
    void aCopyTakesAFastPathOnlyIfItNeedsNoDefault() {
        TableRules rules = rules(column("1", false, 0));

        assertThat(declined(rules, "v")).isEmpty();
        assertThat(declined(rules, "other")).containsExactly(FastPath.STREAMED_COPY, FastPath.DIRECT_COPY);
    }

    @Test
    void duckDbLoadsNoFileByItselfIfAValueCanBeRefused() {
        assertThat(declined(rules(Attribute.of(1, "v", SqlType.INT4, true)), "v"))
                .containsExactly(FastPath.DIRECT_COPY);
        assertThat(declined(
                        rules(Attribute.of(1, "v", SqlType.of(BaseType.VARCHAR).withModifier(7), false)), "v"))
                .containsExactly(FastPath.DIRECT_COPY);
        assertThat(declined(rules(Attribute.of(1, "v", SqlType.of(BaseType.INTERVAL), false)), "v"))
                .containsExactly(FastPath.CONSTANT_ROWS, FastPath.DIRECT_COPY);
    }

    private static List<FastPath> allowed(TableRules rules, String given) {
        return Stream.of(FastPath.values())
                .filter(path -> rules.allow(path, given::equals))
                .toList();
    }

    private static List<FastPath> declined(TableRules rules, String given) {
        return Stream.of(FastPath.values())
                .filter(path -> !rules.allow(path, given::equals))
                .toList();
    }

    private static Attribute column(String defaultText, boolean generated, long domain) {
        return new Attribute(
                1, "v", SqlType.INT4, SqlType.INT4, false, defaultText, null, Identity.NONE, generated, domain, false);
    }

    private static TableRules rules(Attribute column, Constraint.Kind... kinds) {
        return TableRules.of(table(column, kinds), true, List.of());
    }

    private static Relation table(Attribute column, Constraint.Kind... kinds) {
        List<Constraint> constraints = Stream.of(kinds)
                .map(kind -> new Constraint(
                        1, "c", kind, List.of(), null, null, List.of("v"), null, null, Constraint.Status.PLAIN))
                .toList();
        Declarations declared = Declarations.NONE.withConstraints(constraints);
        Relation.Content content = new Relation.Content(List.of(column), null, List.of(), declared);
        return new Relation(1, 1, "public", "t", Relation.Kind.TABLE, Relation.Origin.LAKE, null, () -> content);
    }
}
