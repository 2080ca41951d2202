package io.lakegate.worker.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakegate.protocol.value.Format;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.statement.Outcome;
import io.lakegate.worker.statement.Plan;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class PreparedStatementsTest {
    private final List<String> closed = new ArrayList<>();
    private final List<String> resumed = new ArrayList<>();
    private final PreparedStatements statements = new PreparedStatements(statement -> {
        resumed.add(statement.text());
        return statement;
    });

    private void add(String name, String text) {
        Plan plan = new Plan() {
            @Override
            public Outcome run(Parameters parameters, List<Format> formats) {
                return new Outcome.Done(text);
            }

            @Override
            public void close() {
                closed.add(text);
            }
        };
        statements.add(name, () -> new Statement(new Command.Empty(), plan).writtenAs(text, false));
    }

    private List<String> changed() {
        List<String> names = new ArrayList<>();
        statements.takeChanged(names::add);
        return names;
    }

    @Test
    void onlyTheUnnamedStatementIsReplaced() {
        add("", "first");
        add("", "second");
        add("a", "third");

        assertThatThrownBy(() -> add("a", "fourth")).hasMessage("prepared statement \"a\" already exists");
        assertThat(closed).containsExactly("first");
        assertThat(statements.named("a").text()).isEqualTo("third");
    }

    @Test
    void eachChangeIsReportedOnce() {
        add("a", "first");
        add("b", "second");
        assertThat(changed()).containsExactlyInAnyOrder("a", "b");

        statements.close("a");
        assertThat(changed()).containsExactly("a");
        assertThat(changed()).isEmpty();
    }

    @Test
    void deallocatingDoesNotPlanAStatementAgain() {
        add("a", "first");

        assertThat(statements.closeBy("DEALLOCATE", "a")).isEqualTo("DEALLOCATE");
        assertThat(resumed).isEmpty();
        assertThatThrownBy(() -> statements.closeBy("DEALLOCATE", "a"))
                .hasMessage("prepared statement \"a\" does not exist");
    }
}
