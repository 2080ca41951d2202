package io.lakegate.worker.sql.gate;

import io.lakegate.worker.sql.lex.Source;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The names by which some SQL may reach a view, a macro or a column's default. They are in lower case and have no schema.
 *
 * @param written the tables that it may write
 */
public record Mentions(Set<String> names, Set<String> written) {
    public static final Mentions NONE = new Mentions(Set.of(), Set.of());

    public static Mentions in(Source source) {
        return of(Reach.of(source));
    }

    static Mentions of(List<Use> uses) {
        Mentions mentions = new Mentions(new HashSet<>(), new HashSet<>());
        for (Use use : uses) {
            mentions.names.add(use.name());
            if (use.name().equals("columns") && use.parts().size() > 1) {
                mentions.names.add(UnsafeDefinitions.STANDARD_COLUMNS);
            }
            if (use.kind() == Use.Kind.TARGET) {
                mentions.written.add(use.name());
            }
        }
        return mentions;
    }

    /** Whether it may have an AT clause, and so read definitions that have since been dropped. */
    boolean travels() {
        return names.contains("at");
    }

    public Mentions and(Mentions other) {
        Mentions both = new Mentions(new HashSet<>(names), new HashSet<>(written));
        both.names.addAll(other.names);
        both.written.addAll(other.written);
        return both;
    }
}
