package io.lakegate.it.session;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.util.function.Function;
import java.util.function.Predicate;

/** A session on Lakegate and one on PostgreSQL, each in an empty schema, which must answer alike. */
final class BothServers implements AutoCloseable {
    private final WireClient lakegate = SharedGateway.freshSchema().wire();
    private final WireClient postgres = Postgres.shared().freshSchema().wire();

    void query(String... statements) {
        for (String sql : statements) {
            agree(sql, client -> client.query(sql));
        }
    }

    /** The messages must end with one that is answered by ReadyForQuery. */
    void exchange(byte[]... messages) {
        agree("messages", client -> client.exchange(messages));
    }

    void exchangeUntil(Predicate<Backend> last, byte[]... messages) {
        agree("messages", client -> client.send(messages).readUntil(last));
    }

    void agree(String what, Function<WireClient, Reply> conversation) {
        Reply expected = conversation.apply(postgres);
        Reply actual = conversation.apply(lakegate);
        assertThat(actual.transcript()).as("%s: %s", what, actual).isEqualTo(expected.transcript());
    }

    <T> void agreeOn(Function<WireClient, T> observation) {
        assertThat(observation.apply(lakegate)).isEqualTo(observation.apply(postgres));
    }

    @Override
    public void close() {
        lakegate.close();
        postgres.close();
    }
}
