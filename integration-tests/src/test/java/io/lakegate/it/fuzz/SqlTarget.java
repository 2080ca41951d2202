package io.lakegate.it.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.worker.catalog.TablesOnly;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.Commands;
import io.lakegate.worker.sql.command.Placeholders;
import io.lakegate.worker.sql.gate.SandboxRules;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.query.ChangePlanner;
import io.lakegate.worker.sql.translate.Translator;
import java.util.Map;

/** Takes a message as far as the text that DuckDB would get. Nothing runs. */
public final class SqlTarget {
    private static TablesOnly session;

    private SqlTarget() {}

    /** Loading the rules takes longer than one input may. */
    public static void fuzzerInitialize() {
        session = new TablesOnly(Seeds.statements());
    }

    public static void fuzzerTestOneInput(byte[] input) {
        // A zero byte ends the text of a message.
        String sql = new String(input, UTF_8).replace('\0', ' ');
        Verdict.on(() -> Lexer.statements(sql).forEach(SqlTarget::translate));
    }

    private static void translate(Source statement) {
        if (Commands.parse(statement) instanceof Command.Engine engine) {
            Source source = engine.source();
            Verdict.on(() -> SandboxRules.checkTranslated(source));
            new Placeholders(source).highest();
            Translator translator = new Translator(source, Map.of(), session, ChangePlanner.Mode.VALUES);
            translator
                    .define(_ -> "1")
                    .orElseGet(() -> translator.translate(Translator.Destination.CLIENT))
                    .script()
                    .statements()
                    .forEach(sql -> sql.render(source.text(), number -> "$" + number));
        }
    }
}
