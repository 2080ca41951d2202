package io.lakegate.worker.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.message.Column;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.RowSpool;
import io.lakegate.worker.settings.Setting;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.statement.Outcome;
import io.lakegate.worker.statement.Plan;
import io.lakegate.worker.transaction.SessionEngine;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** SHOW, of one parameter or of all. Text is the same in both formats. */
record ShowPlan(SessionEngine engine, @Nullable String name) implements Plan {
    @Override
    public Optional<List<Column>> columns() {
        Stream<String> names = name == null
                ? Stream.of("name", "setting", "description")
                : Stream.of(engine.settings().definition(name).name());
        return Optional.of(names.map(column -> new Column(column, PgType.of(BaseType.TEXT)))
                .toList());
    }

    @Override
    public Outcome run(Parameters parameters, List<Format> formats) {
        Settings settings = engine.settings();
        RowSpool rows = new RowSpool(engine.shared().lake().spoolDirectory());
        if (name == null) {
            Setting.all().forEach(setting -> row(rows.out(), setting.name(), settings.show(setting), ""));
        } else {
            row(rows.out(), settings.show(settings.definition(name)));
        }
        return new Outcome.Rows(rows, _ -> "SHOW");
    }

    private static void row(WireBuffer out, String... values) {
        int message = out.beginMessage('D');
        out.putShort(values.length);
        for (String value : values) {
            byte[] bytes = value.getBytes(UTF_8);
            out.putInt(bytes.length).putBytes(bytes);
        }
        out.endMessage(message);
    }
}
