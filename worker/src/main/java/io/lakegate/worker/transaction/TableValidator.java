package io.lakegate.worker.transaction;

import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.analysis.Write;
import io.lakegate.worker.sql.change.FastPath;
import io.lakegate.worker.sql.change.TableRule;
import io.lakegate.worker.sql.change.TableRules;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.dml.RuleTranslator;
import io.lakegate.worker.sql.dml.Validations;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.schema.Relation;
import java.util.List;
import java.util.stream.Stream;

/** Checks a whole table against its rules, after DuckDB has written rows to it that the worker has not seen. */
public record TableValidator(Transaction transaction, Environment environment) {
    /** @param translated whether the statement's own rows have had the rules applied. Added files never have */
    public void validate(Analysis analysis, boolean translated) {
        boolean deletes = analysis.kind() == StatementKind.DELETE || analysis.kind() == StatementKind.TRUNCATE_TABLE;
        for (Write write : analysis.writes()) {
            switch (write.mode()) {
                case ADD_FILES -> candidates(write.relation()).forEach(table -> validate(table, true));
                case APPEND, CHANGE -> {
                    if (!translated) {
                        meant(write.relation())
                                .filter(table -> !deletes
                                        || !TableRules.of(table, environment.enforcesKeys())
                                                .allow(FastPath.DIRECT_DELETE))
                                .forEach(table -> validate(table, false));
                    }
                }
                // A definition validates the rules that it adds, and the rows that it rewrites.
                case CREATE, REPLACE, ALTER, DROP -> {}
            }
        }
    }

    /** After rows have been inserted by a statement of our own. */
    public void validate(RelationName name) {
        meant(name).forEach(table -> validate(table, false));
    }

    private Stream<Relation> meant(RelationName name) {
        return environment
                .table(name.schema().isEmpty() ? List.of(name.name()) : List.of(name.schema(), name.name()))
                .map(Stream::of)
                .orElseGet(() -> candidates(name));
    }

    private Stream<Relation> candidates(RelationName name) {
        return environment.catalog().relations().stream().filter(table -> name.mayBe(RelationName.of(table)));
    }

    /** If the table has keys, no other transaction may then write it first. */
    private void validate(Relation table, boolean addedFiles) {
        boolean isOwn = table.origin() == Relation.Origin.LAKE || table.origin() == Relation.Origin.TEMPORARY;
        if (table.kind() != Relation.Kind.TABLE || !isOwn) {
            return;
        }
        RuleTranslator translator = RuleTranslator.of(environment, table);
        for (Sql check : new Validations(translator).afterWrite(addedFiles)) {
            transaction.prepareToRun(StatementKind.SELECT).count(check);
            transaction.record(Analysis.ofRead(RelationName.of(table)));
        }
        if (translator.rules().ofKind(TableRule.Unique.class).findAny().isPresent()) {
            environment.requireUnchanged(table.oid());
        }
    }
}
