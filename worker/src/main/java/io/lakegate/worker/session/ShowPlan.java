package io.lakegate.worker.session;

import io.lakegate.protocol.message.Column;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.lake.SpoolDirectory;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.RowSpool;
import io.lakegate.worker.settings.Setting;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.statement.Outcome;
import io.lakegate.worker.statement.Plan;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** SHOW, of one parameter or of all. */
record ShowPlan(
        Settings settings, SpoolDirectory spools, @Nullable String name) implements Plan {
    @Override
    public Optional<List<Column>> columns() {
        Stream<String> names = name == null
                ? Stream.of("name", "setting", "description")
                : Stream.of(settings.definition(name).name());
        return Optional.of(names.map(column -> new Column(column, PgType.of(BaseType.TEXT)))
                .toList());
    }

    @Override
    public Outcome run(Parameters parameters, List<Format> formats) {
        List<List<String>> rows = name == null
                ? Setting.all().stream()
                        .map(setting -> List.of(setting.name(), settings.show(setting), ""))
                        .toList()
                : List.of(List.of(settings.show(settings.definition(name))));
        return new Outcome.Rows(RowSpool.ofTexts(spools, rows), _ -> "SHOW");
    }
}
