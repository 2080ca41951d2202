package io.lakegate.worker.session;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.message.Column;
import io.lakegate.protocol.value.Format;
import io.lakegate.worker.lake.SpoolDirectory;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.RowSource;
import io.lakegate.worker.result.RowSpool;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.statement.Outcome;
import io.lakegate.worker.statement.Plan;
import java.util.List;
import java.util.Optional;

/** FETCH or MOVE. The cursor is looked up at each step, because it may be declared after this has been prepared. */
record FetchPlan(Settings settings, SpoolDirectory spools, Portals portals, Command.Fetch fetch) implements Plan {
    @Override
    public Optional<List<Column>> columns() {
        return portals.find(fetch.cursor())
                .filter(portal -> !fetch.moves() && portal.statement.command() instanceof Command.Engine)
                .flatMap(portal -> portal.statement.plan().columns());
    }

    /** In a simple query, which has no Bind to ask for formats. */
    List<Format> declaredFormats() {
        Portal cursor = portals.find(fetch.cursor()).orElse(null);
        return cursor != null && cursor.binary ? List.of(Format.BINARY) : List.of();
    }

    @Override
    public Outcome run(Parameters parameters, List<Format> formats) {
        Cursor cursor = portals.namedInSql(fetch.cursor()).cursor(settings.style());
        Cursor.Run run = cursor.run(fetch.direction(), fetch.count(), fetch.moves());
        return fetch.moves()
                ? new Outcome.Done("MOVE " + run.skip())
                : new Outcome.Rows(new Fetched(run.rows(formats)), rows -> "FETCH " + rows);
    }

    private final class Fetched implements RowSource {
        private RowSource rows;

        Fetched(RowSource rows) {
            this.rows = rows;
        }

        @Override
        public long write(WireBuffer out, long limit, Runnable drain) {
            long written = rows.write(out, limit, drain);
            if (written == limit && !(rows instanceof RowSpool)) {
                // The cursor moves the whole way at once, however few of the rows this Execute takes.
                rows = RowSpool.of(spools, rows);
            }
            return written;
        }

        @Override
        public void close() {
            rows.close();
        }
    }
}
