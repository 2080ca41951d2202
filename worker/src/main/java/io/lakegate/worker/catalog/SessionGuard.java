package io.lakegate.worker.catalog;

import io.lakegate.worker.sql.command.StatementHead;
import io.lakegate.worker.sql.gate.Mentions;
import io.lakegate.worker.sql.gate.SandboxRules;
import io.lakegate.worker.sql.gate.UnsafeDefinitions;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Sees all SQL just before a session's connection gets it, and keeps it from the lake's {@link UnsafeDefinitions}. */
final class SessionGuard {
    /** What the views and macros that the session has made mention, as the lake's catalog may not have them. */
    private final Map<String, Mentions> own = new ConcurrentHashMap<>();

    private volatile UnsafeDefinitions unsafe = UnsafeDefinitions.NONE;

    void watchFor(UnsafeDefinitions current) {
        unsafe = current;
    }

    void check(String sql) {
        boolean defines = ExecutedDdl.mayBeIn(sql);
        if (!defines && unsafe.isEmpty() && !SandboxRules.mayReadSettings(sql)) {
            return;
        }
        for (Source source : Lexer.statements(sql)) {
            StatementHead head = StatementHead.of(source);
            if (head.verb().equals("drop") || head.verb().equals("comment")) {
                continue;
            }
            Mentions mentions = SandboxRules.checkTranslated(
                    head.verb().equals("create") || head.verb().equals("alter") ? body(source, head) : source);
            if (head.verb().equals("alter")
                    && head.object().equals("view")
                    && !head.target().isEmpty()) {
                mentions = mentions.and(new Mentions(Set.of(nameOf(head)), Set.of()));
            }
            check(mentions);
            remember(source, head, mentions);
        }
    }

    /** What is being defined again must not be refused for its old definition. */
    private static Source body(Source source, StatementHead head) {
        List<Token> tokens = new ArrayList<>(source.tokens());
        tokens.subList(head.verbIndex() + 1, head.end()).clear();
        return new Source(source.text(), tokens);
    }

    private void remember(Source source, StatementHead head, Mentions mentions) {
        if (head.target().isEmpty()) {
            return;
        }
        List<Token> tokens = source.tokens();
        int last = tokens.size() - 2;
        if (head.verb().equals("create") && Set.of("view", "macro", "function").contains(head.object())) {
            own.merge(nameOf(head), mentions, Mentions::and);
        } else if (head.verb().equals("alter")
                && last > 2
                && tokens.get(last - 2).is("rename")) {
            Set<String> old = Set.of(nameOf(head));
            own.merge(Lexer.fold(tokens.get(last).value()), new Mentions(old, old), Mentions::and);
        }
    }

    private static String nameOf(StatementHead head) {
        return Lexer.fold(head.target().getLast());
    }

    boolean hasDefined(String name) {
        return own.containsKey(name);
    }

    /** Any thread may call it. */
    void check(Mentions mentions) {
        unsafe.check(mentions, name -> own.getOrDefault(name, Mentions.NONE));
    }
}
