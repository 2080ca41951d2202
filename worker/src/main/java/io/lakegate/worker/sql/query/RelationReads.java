package io.lakegate.worker.sql.query;

import io.lakegate.worker.sql.analysis.Analysis.Trait;
import io.lakegate.worker.sql.analysis.Findings;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.gate.TokenAnalysis;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Keywords;
import io.lakegate.worker.sql.types.Signature;
import io.lakegate.worker.sql.types.SqlType;
import io.lakegate.worker.sql.types.Volatility;
import java.util.List;
import java.util.regex.Pattern;

/** Enters the relations that a statement names in its analysis, and follows views to their tables. */
public record RelationReads(Findings findings, Environment environment) {
    /** Whether Lakegate knows all that the view reads and calls, and that is all in the lake. */
    public static boolean isOfLakeAlone(Relation view, Environment environment) {
        Findings findings = new Findings();
        new RelationReads(findings, environment).read(view);
        return findings.isComplete() && !findings.analysis(StatementKind.SELECT).has(Trait.READS_OUTSIDE_SNAPSHOT);
    }
    /** Says which of the relation's columns each of the range's is. */
    void offerColumns(Relation relation, List<SqlType.Field> columns, RangeVariable range) {
        RelationName name = RelationName.of(relation);
        for (int i = 0; i < columns.size(); i++) {
            findings.offer(range.columns().get(i).value(), name, columns.get(i).name());
        }
    }

    void read(Relation relation) {
        boolean isNew = findings.read(RelationName.of(relation));
        if (relation.origin() == Relation.Origin.SYSTEM
                || relation.origin() == Relation.Origin.DELTA
                || relation.kind() == Relation.Kind.SEQUENCE) {
            findings.note(Trait.READS_OUTSIDE_SNAPSHOT);
        } else if (isNew && relation.kind() == Relation.Kind.VIEW) {
            environment.dependencies(relation).forEach(this::read);
            noteCalls(relation);
        }
    }

    /** DuckDB binds the view, which is not translated again. So its calls are known by their names alone. */
    private void noteCalls(Relation view) {
        if (view.declared().query() == null) {
            findings.leaveToEngine();
        }
        for (String name : TokenAnalysis.ofBody(withoutColumnAliases(view), environment.alias())
                .engineCalls()) {
            if (Signature.isBuiltIn(name)) {
                findings.call(name, Volatility.ofFunction(name));
            } else if (!Keywords.isKeyword(name)) {
                findings.engineCall(name);
            }
        }
    }

    /** The query of a view with a list of columns ends in {@code ) name(a, b)}, which would pass for a call. */
    private static String withoutColumnAliases(Relation view) {
        String query = view.viewSql().orElse("");
        String name = "\"?" + Pattern.quote(view.name()) + "\"?";
        return query.replaceFirst("(?s)^(SELECT %1$s\\..* FROM \\(.*\\) %1$s)\\([^()]*\\)$".formatted(name), "$1");
    }

    /** A table at another snapshot, or a name that only DuckDB knows, such as one of the schema lakegate. */
    void readUnresolved(List<String> name) {
        environment
                .table(name)
                .ifPresentOrElse(this::read, () -> findings.read(RelationName.of(name, environment.alias())));
        findings.leaveToEngine();
    }
}
