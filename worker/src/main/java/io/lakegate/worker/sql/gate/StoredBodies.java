package io.lakegate.worker.sql.gate;

import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.schema.Lazy;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The bodies of views and macros as DuckDB holds them. It sees into what an analysis can only name. */
public final class StoredBodies {
    private record Body(RelationName name, Lazy<Analysis> analysis) {}

    /** By their names in lower case. */
    private final Map<String, List<Body>> bodies = new HashMap<>();

    private final String alias;

    public StoredBodies(String alias) {
        this.alias = alias;
    }

    public void add(RelationName name, String sql) {
        bodies.computeIfAbsent(Lexer.fold(name.name()), _ -> new ArrayList<>())
                .add(new Body(name, new Lazy<>(() -> TokenAnalysis.ofBody(sql, alias))));
    }

    /** The analyses of all the bodies that these names of relations and functions lead to, directly or not. */
    public List<Analysis> reachedFrom(Collection<RelationName> names) {
        List<Analysis> reached = new ArrayList<>();
        Set<RelationName> seen = new HashSet<>(names);
        Deque<RelationName> open = new ArrayDeque<>(seen);
        while (!open.isEmpty()) {
            RelationName name = open.remove();
            for (Body body : bodies.getOrDefault(Lexer.fold(name.name()), List.of())) {
                if (name.mayBe(body.name())) {
                    reached.add(body.analysis().get());
                    reached.getLast().names().stream().filter(seen::add).forEach(open::add);
                }
            }
        }
        return reached;
    }
}
