package io.lakegate.worker.sql.query;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.analysis.Clearance;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.declared.Privilege;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.query.RangeVariable.Knowledge;
import io.lakegate.worker.sql.remedy.Barriers;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.From;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A table or view that a FROM clause names, at the present or at another snapshot, as the user may see it. */
final class NamedRelation {
    private static final Pattern PICKING = Pattern.compile("(?i)limit|offset|fetch|distinct");
    private static final Set<String> ROW_IDS = Set.of("ctid", "xmin", "xmax", "tableoid", "rowid");

    private final Context context;
    private final Environment environment;
    private final Clearance clearance;
    private final RelationReads reads;
    private final RelationGuard guard;
    private final From.Table table;
    private final boolean isLocked;
    private final RangeVariable range;
    private Sql sql;
    private Sql version = Sql.empty();
    private @Nullable Relation known;
    private @Nullable Barrier barrier;

    /** @param scanned false for a table that is only appended to */
    NamedRelation(Context context, From.Table table, boolean scanned, boolean isLocked) {
        this.context = context;
        this.table = table;
        this.isLocked = isLocked;
        environment = context.environment();
        clearance = context.typing().clearance();
        reads = new RelationReads(context.typing().findings(), environment);
        guard = new RelationGuard(context);
        sql = Sql.name(table.name());
        Expression.Opaque at = table.version();
        range = at == null ? present(scanned) : clearance.applies() ? checkedPast(at) : past(at);
    }

    /** Without its alias. */
    Sql sql() {
        return sql;
    }

    /** What follows the alias. */
    Sql version() {
        return version;
    }

    RangeVariable range() {
        return range;
    }

    Optional<Relation> relation() {
        return Optional.ofNullable(known);
    }

    Optional<Barrier> barrier() {
        return Optional.ofNullable(barrier);
    }

    boolean isQuery() {
        return known != null
                && known.kind() == Relation.Kind.VIEW
                && known.viewSql().isPresent();
    }

    private RangeVariable present(boolean scanned) {
        List<String> meant = context.reads().resolve(table.name());
        known = environment.table(meant).orElse(null);
        Relation found = known;
        if (found != null) {
            guard.requireSchemaOf(found);
            guard.require(found, Privilege.SELECT);
        }
        Environment.Relation stored = environment.relation(meant).orElseThrow(this::missing);
        if (!context.reads().traces()) {
            environment.requirePopulated(table.name());
        }
        context.changes().noteRead();
        if (found == null) {
            sql = stored.sql();
            clearance.in(guard.isOwnView(meant) ? Clearance.Mode.TRUSTED : clearance.mode(), () -> {
                reads.readUnresolved(table.name());
                return true;
            });
            RangeVariable plain = rangeOf(stored, stored.columns(), List.of());
            context.reads().table(table, plain);
            return plain;
        }
        Environment.Relation relation = scanned && RelationGuard.isView(found) ? guard.opened(found, stored) : stored;
        sql = relation.sql();
        if (found.kind() == Relation.Kind.VIEW
                && found.viewSql().filter(NamedRelation::picksRows).isPresent()) {
            sql = Sql.of("($1)", Barriers.againstJoins(Sql.of("FROM $1", sql)));
        }
        List<SqlType.Field> fields = ViewCollations.of(context, found, relation.columns());
        Set<BaseType> widened = environment.widenedTypes(found);
        hideRows(found, fields, widened);
        RangeVariable visible = guard.readable(
                found,
                rangeOf(relation, fields, SystemColumns.of(found, table.rangeName()))
                        .unfiltered(widened));
        blankColumns(found, fields, visible);
        context.reads().table(table, visible);
        reads.offerColumns(found, relation.columns(), visible);
        if (scanned) {
            // What a view calls has been vouched for, or has been cleared in its query.
            clearance.trusting(() -> reads.read(found));
        }
        return visible;
    }

    private SqlException missing() {
        return SqlException.missing(SqlState.UNDEFINED_TABLE, "relation", String.join(".", table.name()));
    }

    private RangeVariable rangeOf(Environment.Relation relation, List<SqlType.Field> fields, List<Output> system) {
        String name = table.rangeName();
        List<Output> hidden = new ArrayList<>(RangeVariable.references(name, relation.hidden()));
        hidden.addAll(system);
        List<Output> columns = RangeVariable.references(
                name, FromClauses.renamed(name, fields, table.alias().columns()));
        return new RangeVariable(name, columns, hidden, relation.foreign() ? Knowledge.DESCRIBED : Knowledge.EXACT);
    }

    private void hideRows(Relation relation, List<SqlType.Field> fields, Set<BaseType> widened) {
        Optional<Policies> policies = Policies.of(context, relation);
        if (policies.isEmpty() && !(RelationGuard.isView(relation) && guard.isBarrier(relation))) {
            return;
        }
        String name = clearance.rights().today(relation).orElse(relation).name();
        RangeVariable row = RangeVariable.of(name, fields).unfiltered(widened);
        List<Sql> tests = new ArrayList<>(List.of(Sql.bool(true)));
        policies.ifPresent(all -> tests.set(0, all.using(Privilege.SELECT, row)));
        policies.filter(_ -> isLocked).ifPresent(all -> tests.add(all.using(Privilege.UPDATE, row)));
        barrier = new Barrier(Sql.of("$1 AS $2$3", sql, Sql.name(name), version), row, Sql.join(" AND ", tests));
        // With them, no local copy could serve.
        boolean needsIds = isLocked
                || context.source().tokens().stream()
                        .anyMatch(token -> token.isName() && ROW_IDS.contains(token.value()));
        sql = barrier.sql(Optional.of(relation).filter(_ -> needsIds && policies.isPresent()));
        version = Sql.empty();
    }

    private RangeVariable past(Expression.Opaque at) {
        version = Sql.of(" $1", new Expressions(context, new Scope(null)).spliced(at));
        reads.readUnresolved(table.name());
        RangeVariable described = FromClauses.described(
                context, new Scope(null), table.rangeName(), table.alias().columns(), Sql.concat(sql, version));
        return TimeTravelTables.declared(context, table, version, described);
    }

    /** The snapshot is found first, so that the table which is checked is the one that is read. */
    private RangeVariable checkedPast(Expression.Opaque at) {
        String point = at.parts().size() == 1
                ? TimeTravelTables.point(
                        context,
                        new Expressions(context, new Scope(null))
                                .value(at.parts().getFirst().value())
                                .unpacked()
                                .sql())
                : "";
        long snapshot = point.isEmpty() ? -1 : environment.snapshotAt(point);
        Optional<Relation> then =
                snapshot < 0 ? Optional.empty() : environment.tableAt(table.name(), Long.toString(snapshot));
        Relation found = then.filter(each -> each.kind().isStored() && each.origin() == Relation.Origin.LAKE)
                .orElse(null);
        if (found == null) {
            return past(at);
        }
        guard.requireSchemaOf(found);
        guard.require(found, Privilege.SELECT);
        clearance.trusting(() -> reads.readUnresolved(List.of(found.schema(), found.name())));
        sql = RelationName.of(found).sql(environment.alias());
        version = Sql.of(" AT (VERSION => $1)", Sql.number(snapshot));
        Set<BaseType> widened = new HashSet<>(Set.of(BaseType.NUMERIC));
        clearance.rights().today(found).map(environment::widenedTypes).ifPresent(widened::addAll);
        hideRows(found, found.fields(), widened);
        String name = table.rangeName();
        RangeVariable visible = guard.readable(
                found,
                RangeVariable.of(
                                name,
                                FromClauses.renamed(
                                        name, found.fields(), table.alias().columns()))
                        .unfiltered(widened));
        blankColumns(found, found.fields(), visible);
        return visible;
    }

    /**
     * Puts NULL in each column that may not be read. DuckDB ignores letter case and looks into structs, so it could take a
     * name that means another range's column for one of these.
     */
    private void blankColumns(Relation relation, List<SqlType.Field> fields, RangeVariable visible) {
        List<Integer> withheld = Output.indexes(
                visible.columns(), column -> Clearance.withholds(column.value().sql()));
        if (withheld.isEmpty()) {
            return;
        }
        List<Sql> names = RangeVariable.engineNames(
                fields.stream().map(SqlType.Field::name).toList());
        Sql blanks = Sql.join(", ", withheld, index -> Sql.of("NULL AS $1", names.get(index)));
        boolean needsIds = isLocked && barrier == null && relation.kind().isStored();
        Sql ids = needsIds ? Barrier.ids(relation, relation.name()) : Sql.empty();
        sql = Sql.of("(SELECT * REPLACE ($1)$2 FROM $3 AS $4$5)", blanks, ids, sql, Sql.name(relation.name()), version);
        version = Sql.empty();
    }

    /** Whether the query has LIMIT, OFFSET or DISTINCT ON outside all parentheses. */
    private static boolean picksRows(String query) {
        if (!PICKING.matcher(query).find()) {
            return false;
        }
        TokenCursor in = TokenCursor.of(query);
        while (!in.atEnd()
                && !in.atWord(Set.of("limit", "offset", "fetch"))
                && !(in.at("distinct") && in.peek(1).is("on"))) {
            in.skip();
        }
        return !in.atEnd();
    }
}
