package io.lakegate.worker.sql.translate;

import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.syntax.Parser;
import io.lakegate.worker.sql.syntax.Statement;
import io.lakegate.worker.sql.types.SqlType;
import java.util.HashMap;
import java.util.Map;

/** The way in. */
public final class Translator {
    private Translator() {}

    /** The types that PostgreSQL would give a statement's parameters, by number, where their places tell. */
    public static Map<Integer, SqlType> parameterTypes(
            Source source, Map<Integer, SqlType> declared, Environment environment) {
        Map<Integer, SqlType> types = new HashMap<>(declared);
        Context context = new Context(source, new Typing(new RuleBook(), environment, types));
        Parser.parse(source).ifPresent(statement -> {
            Statement inner = statement;
            while (inner instanceof Statement.Wrapped wrapped) {
                inner = wrapped.inner();
            }
            Writes.translate(context, inner, null).settled(context.typing());
        });
        return types;
    }
}
