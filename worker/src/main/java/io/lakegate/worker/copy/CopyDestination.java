package io.lakegate.worker.copy;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.copy.CopyOptions;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.Prepared;
import io.lakegate.worker.load.CopyTarget;
import io.lakegate.worker.sql.analysis.Clearance;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.change.FastPath;
import io.lakegate.worker.sql.change.TableRule;
import io.lakegate.worker.sql.change.TableRules;
import io.lakegate.worker.sql.command.CopyTable;
import io.lakegate.worker.sql.declared.Privilege;
import io.lakegate.worker.sql.dml.RuleTranslator;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.rules.PlainNumerics;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Principal;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Rights;
import io.lakegate.worker.sql.schema.Securable;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The table of a COPY FROM, with its rules.
 *
 * @param loaded the columns that the data has, in the data's order
 * @param condition the expression after WHERE
 */
record CopyDestination(
        RuleTranslator translator,
        List<String> loaded,
        @Nullable Source condition) {
    static CopyDestination find(Environment environment, Connection connection, CopyTable named, String alias) {
        List<String> name = named.name();
        Relation table = environment
                .table(name)
                .or(() -> asDuckDbFinds(environment.catalog(), name, alias))
                .filter(found -> found.origin() == Relation.Origin.LAKE || found.origin() == Relation.Origin.TEMPORARY)
                .orElse(null);
        if (table == null) {
            // DuckDB gives the reason. If it has none, the table is refused all the same: its rules are unknown.
            connection
                    .prepare(Sql.of("INSERT INTO $1 DEFAULT VALUES", Sql.name(name)))
                    .close();
            throw SqlException.missing(SqlState.UNDEFINED_TABLE, "relation", String.join(".", name));
        }
        CopyChecks.requireTable(table, "to");
        requireMayLoad(environment, table, named.columns());
        return new CopyDestination(
                RuleTranslator.of(environment, table), CopyChecks.copied(table, named.columns()), named.condition());
    }

    /** Comes before the table is locked, and again once it is known for certain. */
    static void requireMayLoad(Environment environment, Relation table, List<String> columns) {
        Clearance clearance = environment.clearance();
        if (clearance.applies()) {
            Rights rights = clearance.rights();
            Principal user = rights.current();
            rights.basis()
                    .own()
                    .namespace(table.schema())
                    .ifPresent(schema -> user.require(rights.on(schema), Privilege.USAGE));
            Securable subject = rights.on(table);
            clearance.refuseUnless(
                    CopyChecks.copied(table, columns).stream()
                            .allMatch(column -> user.has(subject, Privilege.INSERT, column)),
                    subject);
            if (user.obeysPolicies(subject)) {
                clearance.refuse(SqlState.FEATURE_NOT_SUPPORTED
                        .error("COPY FROM not supported with row-level security")
                        .withHint("Use INSERT statements instead."));
            }
        }
        clearance.require();
    }

    /** DuckDB ignores letter case, and takes its name for the lake or for the temporary tables in place of a schema. */
    private static Optional<Relation> asDuckDbFinds(Catalog catalog, List<String> name, String alias) {
        RelationName wanted = RelationName.of(name, alias);
        return catalog.relations().stream()
                .filter(table -> name.size() < 3 && wanted.mayBe(RelationName.of(table)))
                .filter(table -> !wanted.schema().isEmpty() || catalog.isVisible(table))
                .findFirst();
    }

    Relation table() {
        return translator.table();
    }

    /** If not, the rows go through a {@link CheckedCopy}. */
    boolean allows(FastPath path) {
        return condition == null && translator.rules().allow(path, loaded::contains);
    }

    /** @param fileTypes those of the file's columns, or none if they are not known */
    boolean allowsDirectCopy(List<SqlType> fileTypes) {
        List<TableRule> rules = new ArrayList<>(translator.rules().all());
        for (int i = 0; i < loaded.size() && fileTypes.size() == loaded.size(); i++) {
            Attribute column = table().requireColumn(loaded.get(i));
            SqlType given = fileTypes.get(i);
            if (PlainNumerics.alwaysFits(given, column.type())) {
                rules.remove(new TableRule.PlainNumeric(column));
            }
        }
        return condition == null && new TableRules(rules).allow(FastPath.DIRECT_COPY, loaded::contains);
    }

    /** The select list of a table that takes a file's columns without rounding them. */
    Sql unrounded() {
        return Sql.list(loaded, name -> {
            SqlType type = table().requireColumn(name).type();
            return type.isPlainNumeric()
                    ? Sql.of("CAST($1 AS $2) AS $1", Sql.name(name), SqlType.TEXT.withDimensions(type.dimensions()))
                    : Sql.name(name);
        });
    }

    /** The rules that a value can break by itself are applied as it is read, when its line is at hand for the error. */
    CopyTarget target(Connection connection) {
        // A row that WHERE leaves out may have a NULL anywhere.
        List<String> required = translator
                .rules()
                .ofKind(TableRule.NotNull.class)
                .map(TableRule.NotNull::column)
                .filter(column -> condition == null && (loaded.contains(column.name()) || !isFilled(column)))
                .map(Attribute::name)
                .toList();
        try (Prepared select = connection.prepare(Sql.of("SELECT $1 FROM $2", Sql.names(loaded), translator.sql()))) {
            List<CopyTarget.Column> columns =
                    select.columns().stream().map(this::column).toList();
            return new CopyTarget(translator.sql(), table().name(), columns, required);
        }
    }

    private boolean isFilled(Attribute column) {
        return has(new TableRule.Default(column))
                || has(new TableRule.Generated(column))
                || has(new TableRule.Domain(column));
    }

    private boolean has(TableRule rule) {
        return translator.rules().all().contains(rule);
    }

    private CopyTarget.Column column(DuckType.Field field) {
        Attribute column = table().requireColumn(field.name());
        SqlType type = column.type();
        boolean declared = has(new TableRule.DeclaredType(column));
        // Reading a varchar has checked its length.
        SqlType read = type.base() == BaseType.VARCHAR ? type : type.inQuery().withoutModifier();
        Sql stored = declared
                ? translator.conformed(column, read)
                : CopyTarget.Column.of(field).stored();
        boolean inParquet = has(new TableRule.ParquetLimit(column));
        return new CopyTarget.Column(
                field.name(),
                field.type(),
                declared || type.isPlainNumeric() ? type.onWire() : null,
                inParquet,
                stored);
    }

    /** The same options, with columns spelled as the table spells them. */
    CopyOptions resolve(CopyOptions options) {
        return options.withForcedColumns(
                CopyChecks.forced("FORCE_NOT_NULL", options.forceNotNull(), table(), loaded),
                CopyChecks.forced("FORCE_NULL", options.forceNull(), table(), loaded));
    }
}
