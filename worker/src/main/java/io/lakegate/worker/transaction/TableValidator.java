package io.lakegate.worker.transaction;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.analysis.Write;
import io.lakegate.worker.sql.change.FastPath;
import io.lakegate.worker.sql.change.TableRule;
import io.lakegate.worker.sql.change.TableRules;
import io.lakegate.worker.sql.command.Argument;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.dml.RuleTranslator;
import io.lakegate.worker.sql.dml.Validations;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.schema.Relation;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Checks a whole table against its rules, after DuckDB has written rows to it that the worker has not seen. */
public record TableValidator(Transaction transaction, Environment environment) {
    /** One part of a table's partitioning. Only a bucket has a count. */
    private record Key(String column, String buckets) {}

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
                                        || !TableRules.of(table, environment).allow(FastPath.DIRECT_DELETE))
                                .forEach(table -> validate(table, false));
                    }
                }
                // A definition validates the rules that it adds, and the rows that it rewrites.
                case CREATE, REPLACE, ALTER, DROP -> {}
            }
        }
    }

    /** The tables in which a statement changes rows that the worker does not see. */
    public List<Relation> unseenTargets(Analysis analysis, boolean translated) {
        return analysis.writes().stream()
                .flatMap(write -> switch (write.mode()) {
                    case ADD_FILES -> candidates(write.relation());
                    case APPEND, CHANGE -> translated ? Stream.<Relation>empty() : meant(write.relation());
                    case CREATE, REPLACE, ALTER, DROP -> Stream.<Relation>empty();
                })
                .toList();
    }

    /** After rows have been inserted by a statement of our own. */
    public void validate(RelationName name) {
        meant(name).forEach(table -> validate(table, false));
    }

    private Stream<Relation> meant(RelationName name) {
        return name.in(environment.catalog());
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
        if (addedFiles && table.origin() == Relation.Origin.LAKE) {
            environment.layout(table.oid()).clauses().forEach(clause -> checkBuckets(table, keys(clause)));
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

    private static List<Key> keys(String clause) {
        TokenCursor in = TokenCursor.of(clause);
        List<Key> keys = new ArrayList<>();
        if (in.accept("set", "partitioned", "by")) {
            for (Argument key : Argument.list(in)) {
                TokenCursor words = new TokenCursor(key.value());
                String first = words.next().value();
                if (!words.accept("(")) {
                    keys.add(new Key(first, ""));
                } else if (first.equalsIgnoreCase("bucket")) {
                    keys.add(new Key(words.peek(2).value(), words.peek().value()));
                } else {
                    keys.add(new Key(words.peek().value(), ""));
                }
            }
        }
        return keys;
    }

    /** DuckLake believes the bucket in a file's path, and then looks for its rows in another (duckdb/ducklake#1291). */
    private void checkBuckets(Relation table, List<Key> keys) {
        Sql name = RelationName.of(table).sql(environment.alias());
        List<Key> bucketed =
                keys.stream().filter(key -> !key.buckets().isEmpty()).toList();
        for (Key key : bucketed) {
            // DuckLake files both of a column's values under one key. A table's own columns hide those used below.
            Stream<Key> sameColumn =
                    keys.stream().filter(other -> other.column().equalsIgnoreCase(key.column()));
            Stream<String> columns = table.columns().stream().map(column -> Lexer.fold(column.name()));
            if (sameColumn.count() > 1 || columns.anyMatch(Set.of("filename", "snapshot_id")::contains)) {
                throw misplaced("the buckets of \"%s\" cannot be checked in added files".formatted(table.name()));
            }
            String folder = key.equals(bucketed.getFirst()) ? "/bucket=" : "/bucket_" + key.column() + "=";
            Rows strays = transaction
                    .prepareToRun(StatementKind.SELECT)
                    .query("""
                            SELECT filename FROM $1 WHERE snapshot_id IS NULL AND contains(filename, $2)
                            AND (murmur3_32($3) & 2147483647) % $4 IS DISTINCT FROM
                              TRY_CAST(split_part(split_part(filename, $2, 2), '/', 1) AS INTEGER) LIMIT 1""", name, Sql.literal(folder), Sql.name(key.column()), Sql.word(key.buckets()));
            if (strays.exists()) {
                throw misplaced("file \"%s\" has rows that are not of its bucket"
                        .formatted(strays.text().orElseThrow()));
            }
        }
    }

    private static SqlException misplaced(String message) {
        return SqlState.CHECK_VIOLATION
                .error(message)
                .withHint("Load the rows with INSERT ... SELECT from read_parquet, which puts each in its bucket.");
    }
}
