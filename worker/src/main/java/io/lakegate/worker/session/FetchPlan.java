package io.lakegate.worker.session;

import io.lakegate.protocol.message.Column;
import io.lakegate.protocol.value.Format;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.ClientLink;
import io.lakegate.worker.result.RowSource;
import io.lakegate.worker.result.RowSpool;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.statement.Outcome;
import io.lakegate.worker.statement.Plan;
import io.lakegate.worker.transaction.SessionEngine;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** FETCH or MOVE. The cursor is looked up at each step, because it may be declared after this has been prepared. */
record FetchPlan(SessionEngine engine, Portals portals, Command.Fetch fetch) implements Plan {
    @Override
    public Optional<List<Column>> columns() {
        return portals.find(fetch.cursor())
                .filter(portal -> !fetch.moves() && portal.statement().command() instanceof Command.Engine)
                .flatMap(portal -> portal.statement().plan().columns());
    }

    /** In a simple query, which has no Bind to ask for formats. */
    List<Format> declaredFormats() {
        return portals.find(fetch.cursor()).filter(Portal::isBinary).isPresent() ? List.of(Format.BINARY) : List.of();
    }

    @Override
    public Outcome run(Parameters parameters, List<Format> formats) {
        Cursor cursor = portals.cursor(fetch.cursor()).cursor(engine);
        Cursor.Run run = cursor.run(fetch.direction(), fetch.count(), fetch.moves());
        return fetch.moves()
                ? new Outcome.Done("MOVE " + run.skip())
                : new Outcome.Rows(new Fetched(cursor, run, formats), rows -> "FETCH " + rows);
    }

    private final class Fetched implements RowSource {
        private final Cursor cursor;
        private final Cursor.Run run;
        private final List<Format> formats;
        private @Nullable RowSpool spool;

        Fetched(Cursor cursor, Cursor.Run run, List<Format> formats) {
            this.cursor = cursor;
            this.run = run;
            this.formats = formats;
        }

        @Override
        public long send(ClientLink client, long limit) {
            if (spool != null) {
                return spool.send(client, limit);
            }
            long sent = cursor.send(run, formats, client, limit);
            if (sent == limit) {
                // The cursor moves the whole way at once, however few of the rows this Execute takes.
                spool = new RowSpool(engine.shared().lake().spoolDirectory());
                while (run.advance()) {
                    cursor.writeRow(formats, spool.out());
                    spool.spillIfFull();
                }
            }
            return sent;
        }

        @Override
        public void close() {
            if (spool != null) {
                spool.close();
            }
        }
    }
}
