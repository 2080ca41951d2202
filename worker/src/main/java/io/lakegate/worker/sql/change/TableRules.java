package io.lakegate.worker.sql.change;

import static io.lakegate.worker.sql.change.FastPath.CONSTANT_ROWS;
import static io.lakegate.worker.sql.change.FastPath.DEFERRED_INSERT;
import static io.lakegate.worker.sql.change.FastPath.DIRECT_DELETE;
import static io.lakegate.worker.sql.change.FastPath.DIRECT_INSERT;
import static io.lakegate.worker.sql.change.FastPath.DIRECT_UPDATE;
import static io.lakegate.worker.sql.change.FastPath.STREAMED_COPY;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.declared.Identity;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.ConstraintList;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The one list of what a table requires of its rows, and the one judge of which fast paths can honour it.
 *
 * @param all those that can refuse a row are in the order in which PostgreSQL tries them
 */
public record TableRules(List<TableRule> all) {
    public static TableRules of(Relation table, Environment environment) {
        boolean related = environment.enforcesForeignKeys()
                && table.constraints().stream().anyMatch(each -> each.kind().isKey() || each.reference() != null);
        return of(
                table,
                environment.enforcesKeys(),
                related ? enabledForeignKeys(table, environment.constraints()) : List.of());
    }

    public static List<TableRule.ForeignKeyEnd> enabledForeignKeys(Relation table, ConstraintList all) {
        List<Long> disabled = table.declared().traits().disabledTriggers();
        return foreignKeys(table, all).stream()
                .filter(rule -> !disabled.contains(rule.key().constraint().oid()))
                .toList();
    }

    /** Those at either end of which the table is, disabled or not. PostgreSQL's triggers for a parent fire first. */
    public static List<TableRule.ForeignKeyEnd> foreignKeys(Relation table, ConstraintList all) {
        List<TableRule.ForeignKeyEnd> rules = new ArrayList<>();
        for (Constraint key : table.constraints()) {
            all.referrers(key).forEach(entry -> rules.add(new TableRule.Referenced(ForeignKey.of(all, entry))));
        }
        for (Constraint own : all.of(table)) {
            if (own.reference() != null) {
                rules.add(new TableRule.References(ForeignKey.of(all, new ConstraintList.Entry(table, own))));
            }
        }
        return rules;
    }

    /** @param enforcesKeys false if the lake's keys are only recorded */
    static TableRules of(Relation table, boolean enforcesKeys, List<TableRule.ForeignKeyEnd> ends) {
        List<TableRule> rules = new ArrayList<>();
        List<TableRule> notNulls = new ArrayList<>();
        for (Attribute column : table.columns()) {
            SqlType type = column.type();
            if (column.generated()) {
                rules.add(new TableRule.Generated(column));
            } else if (column.defaultText() != null || column.identity() != Identity.NONE) {
                rules.add(new TableRule.Default(column));
            }
            if (type.base() != BaseType.NUMERIC
                    && Declarations.Column.NONE.withType(type).type() != null) {
                rules.add(new TableRule.DeclaredType(column));
            }
            if (type.isPlainNumeric()) {
                rules.add(new TableRule.PlainNumeric(column));
            }
            if (table.origin() != Relation.Origin.TEMPORARY
                    && !type.isHeldAsText()
                    && (column.limited() || type.base() == BaseType.INTERVAL || type.base() == BaseType.TIMETZ)) {
                rules.add(new TableRule.ParquetLimit(column));
            }
            if (column.domain() != 0) {
                rules.add(new TableRule.Domain(column));
            }
            if (column.notNull()) {
                notNulls.add(new TableRule.NotNull(column, !isRecordedNotNull(table, column.name())));
            }
        }
        rules.addAll(notNulls);
        List<TableRule.Check> checks = new ArrayList<>();
        for (Constraint constraint : table.constraints()) {
            switch (constraint.kind()) {
                case CHECK -> checks.add(new TableRule.Check(constraint));
                case PRIMARY_KEY, UNIQUE, UNIQUE_INDEX -> {
                    if (enforcesKeys) {
                        rules.add(new TableRule.Unique(constraint));
                    }
                }
                // An index is only recorded, and the foreign keys are given.
                case INDEX, FOREIGN_KEY -> {}
            }
        }
        checks.sort(Comparator.comparing(check -> check.constraint().name()));
        rules.addAll(checks);
        rules.addAll(ends);
        table.constraints().stream()
                .filter(key ->
                        enforcesKeys && key.kind().isKey() && key.status().deferrable())
                .forEach(key -> rules.add(new TableRule.Deferrable(key)));
        return new TableRules(rules);
    }

    private static boolean isRecordedNotNull(Relation table, String column) {
        return table.declared().column(column).notNull()
                || table.constraints().stream()
                        .anyMatch(key -> key.kind() == Constraint.Kind.PRIMARY_KEY
                                && key.columns().contains(column));
    }

    public TableRules between(List<TableRule> first, List<TableRule> last) {
        return new TableRules(Stream.of(first, all, last).flatMap(List::stream).toList());
    }

    /** For a write that gives every column a value. */
    public boolean allow(FastPath path) {
        return allow(path, _ -> true);
    }

    /** @param given whether the write has a value for the column of this name */
    public boolean allow(FastPath path, Predicate<String> given) {
        return all.stream().allMatch(rule -> honours(path, rule, given));
    }

    /** A path honours a rule only where it is named here, or where the write leaves nothing for the rule to do. */
    private static boolean honours(FastPath path, TableRule rule, Predicate<String> given) {
        boolean checksRows = path == DEFERRED_INSERT;
        boolean addsNoValue = path == DIRECT_DELETE;
        boolean translatesValues = checksRows || path == DIRECT_INSERT || path == DIRECT_UPDATE;
        return switch (rule) {
            case TableRule.Default(Attribute column) ->
                addsNoValue || translatesValues || path == CONSTANT_ROWS || given.test(column.name());
            case TableRule.DeclaredType _, TableRule.PlainNumeric _ ->
                addsNoValue || translatesValues || path == CONSTANT_ROWS || path == STREAMED_COPY;
            case TableRule.ParquetLimit _ -> addsNoValue || translatesValues || path == STREAMED_COPY;
            case TableRule.NotNull(Attribute column, boolean inEngine) ->
                addsNoValue
                        || checksRows
                        || path == CONSTANT_ROWS
                        || path == STREAMED_COPY
                        || (translatesValues && inEngine)
                        || (path == DIRECT_UPDATE && !given.test(column.name()));
            case TableRule.Generated _, TableRule.Domain _, TableRule.Check _, TableRule.Guard _ ->
                addsNoValue || checksRows;
            case TableRule.Unique(Constraint key) -> honoursKey(path, key, given);
            case TableRule.Deferrable(Constraint key) -> honoursKey(path, key, given);
            case TableRule.References(ForeignKey key) -> honoursKey(path, key.constraint(), given);
            case TableRule.Referenced(ForeignKey key) ->
                switch (path) {
                    case DIRECT_INSERT, DEFERRED_INSERT, CONSTANT_ROWS, STREAMED_COPY, DIRECT_COPY -> true;
                    case DIRECT_UPDATE -> key.referenced().stream().noneMatch(given);
                    case DIRECT_DELETE -> false;
                };
        };
    }

    private static boolean honoursKey(FastPath path, Constraint key, Predicate<String> given) {
        return path == DIRECT_DELETE
                || path == DEFERRED_INSERT
                || path == CONSTANT_ROWS
                || (path == DIRECT_UPDATE && key.columns().stream().noneMatch(given));
    }

    public <T extends TableRule> Stream<T> ofKind(Class<T> kind) {
        return all.stream().filter(kind::isInstance).map(kind::cast);
    }
}
