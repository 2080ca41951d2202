package io.lakegate.worker.transaction;

import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.Analysis.Trait;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.analysis.Write;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.types.Volatility;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * The tables that might get other rows if DuckDB ran the same statements again. Any query is suspect: it may read a file
 * or a volatile view or macro, take some rows of many, add floats in another order, or pass on the rows of a doubtful table.
 */
final class UnrepeatableTables {
    /** What is known of the statements that have filled one table. */
    private static final class Fills {
        private final Set<String> engineCalls = new HashSet<>();
        private boolean suspect;

        /** Whether DuckDB may have filled in defaults that no analysis has seen. */
        private boolean usedDefaults;
    }

    private final Map<RelationName, Fills> tables = new LinkedHashMap<>();

    void follow(Analysis analysis) {
        for (Write write : analysis.writes()) {
            RelationName table = known(write.relation());
            switch (write.mode()) {
                case APPEND, CHANGE -> fill(table, analysis).usedDefaults |= !analysis.complete();
                case CREATE, REPLACE -> {
                    if (analysis.kind() == StatementKind.CREATE_TABLE_AS) {
                        fill(table, analysis);
                    }
                }
                case ALTER -> {
                    if (write.renamed().isPresent()) {
                        RelationName renamed = new RelationName(
                                table.schema(), write.renamed().get().name());
                        Optional.ofNullable(tables.remove(table)).ifPresent(fills -> tables.put(renamed, fills));
                    } else if (analysis.kind() == StatementKind.ALTER_TABLE) {
                        // A new column's default fills the table. One that was used may be gone by the next look.
                        Fills fills = fill(table, analysis);
                        fills.suspect |= fills.usedDefaults;
                    }
                }
                case DROP -> tables.remove(table);
                case ADD_FILES -> {}
            }
        }
    }

    /** DuckDB looks for a bare name among the temporary tables first. */
    private RelationName known(RelationName name) {
        RelationName temporary = RelationName.temporary(name.name());
        return name.schema().isEmpty() && tables.containsKey(temporary) ? temporary : name;
    }

    private Fills fill(RelationName table, Analysis analysis) {
        Fills fills = tables.computeIfAbsent(table, _ -> new Fills());
        fills.suspect |=
                mayDiffer(analysis) || (analysis.has(Trait.SCANS) && analysis.kind() != StatementKind.ALTER_TABLE);
        fills.engineCalls.addAll(analysis.engineCalls());
        return fills;
    }

    private static boolean mayDiffer(Analysis analysis) {
        return analysis.volatility() == Volatility.VOLATILE || analysis.has(Trait.UNREPEATABLE);
    }

    /** @param defaults gives the analyses of the defaults that DuckDB has for a table */
    List<RelationName> names(Predicate<String> isMacro, Function<RelationName, List<Analysis>> defaults) {
        Predicate<Analysis> isSuspect =
                fill -> mayDiffer(fill) || fill.engineCalls().stream().anyMatch(isMacro);
        List<RelationName> names = new ArrayList<>();
        tables.forEach((table, fills) -> {
            if (fills.suspect
                    || fills.engineCalls.stream().anyMatch(isMacro)
                    || (fills.usedDefaults && defaults.apply(table).stream().anyMatch(isSuspect))) {
                names.add(table);
            }
        });
        return names;
    }

    void clear() {
        tables.clear();
    }
}
