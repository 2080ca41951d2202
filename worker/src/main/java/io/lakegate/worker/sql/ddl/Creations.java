package io.lakegate.worker.sql.ddl;

import com.google.errorprone.annotations.CompileTimeConstant;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.analysis.Clearance;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.declared.Access;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.declared.ObjectKind;
import io.lakegate.worker.sql.declared.OnCommit;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.query.QueryRows;
import io.lakegate.worker.sql.query.QueryText;
import io.lakegate.worker.sql.rules.Arithmetic;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Principal;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Securable;
import io.lakegate.worker.sql.syntax.Definition;
import io.lakegate.worker.sql.syntax.Definition.Head;
import io.lakegate.worker.sql.syntax.Keywords;
import io.lakegate.worker.sql.syntax.Parsing;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** CREATE TABLE, CREATE TABLE AS and CREATE VIEW. */
record Creations(DdlContext ddl) {
    static final String UNLOGGED = "UNLOGGED has no effect: every table of a lake is durable";

    void table(Definition.CreateTable create) {
        QualifiedName target = ddl.nameFor(create.head(), create.head().temporary());
        if (!mayCreate(create.head(), target, "table")) {
            return;
        }
        requireDistinct(
                create.columns().stream().map(column -> column.name().last()).toList());
        List<String> key = Constraints.primaryKey(create.constraints());
        List<Sql> elements = new ArrayList<>();
        Declarations declared =
                traits(create.head(), target).withAccess(ddl.access().ofNew(ObjectKind.TABLE, target));
        for (Definition.Column parsed : create.columns()) {
            ColumnDefinitions.Column column = ddl.columns().column(parsed, target);
            boolean notNull = parsed.notNull() || key.contains(parsed.name().last());
            elements.add(Sql.concat(column.sql(), Sql.of(notNull ? " NOT NULL" : "")));
            declared = declared.with(parsed.name().last(), column.declared());
        }
        ddl.add("$1 ($2)", head(create.head(), target, "TABLE"), Sql.list(elements));
        ddl.script().keep(target.record(), declared);
        Partitions.created(ddl, target, create.head().options().layout());
        new OwnedSequences(ddl).created(target, create.columns());
        GeneratedColumns.declareLater(ddl, target, create.columns());
        if (!create.constraints().isEmpty()) {
            ddl.then(target, (next, table) -> new Constraints(next, table).create(create.constraints()));
        }
    }

    private static Sql head(Head head, QualifiedName target, @CompileTimeConstant String object) {
        return Sql.of("CREATE $1$2", Sql.of(head.orReplace() ? "OR REPLACE " : ""), target.created(object));
    }

    private static Declarations traits(Head head, QualifiedName target) {
        return Declarations.NONE
                .withUnlogged(head.unlogged() && !target.isTemporary())
                .withOnCommit(Objects.requireNonNullElse(head.options().onCommit(), OnCommit.PRESERVE_ROWS));
    }

    private boolean mayCreate(Head head, QualifiedName target, String object) {
        Optional<Relation> occupant = ddl.occupant(target);
        if (occupant.isPresent() && !head.orReplace()) {
            ddl.script().skip(head.ifNotExists(), SqlState.DUPLICATE_TABLE, DdlContext.taken(target.name()));
            return false;
        }
        if (!object.equals("view") && !head.options().ofView().isEmpty()) {
            throw SqlException.invalidParameter(
                    "only a view has the parameters security_barrier, security_invoker and check_option");
        }
        occupant.ifPresent(ddl::requireMayAlter);
        // What takes its place would decide which rows those policies pass.
        occupant.ifPresent(
                old -> PolicyConditions.reading(ddl, old).forEach(each -> ddl.requireSeesAllRows(each.table())));
        occupant.ifPresent(
                relation -> ddl.locks().relation(DdlContext.requireKind(relation, object), LockMode.ACCESS_EXCLUSIVE));
        if (occupant.isPresent() && ddl.environment().enforcesForeignKeys()) {
            new ForeignKeys(ddl).release(List.of(occupant.get()), false);
        }
        OnCommit onCommit = head.options().onCommit();
        if (onCommit != null && !target.isTemporary()) {
            throw SqlState.INVALID_TABLE_DEFINITION.error("ON COMMIT can only be used on temporary tables");
        }
        if (object.equals("view") && !head.options().layout().isEmpty()) {
            throw SqlState.SYNTAX_ERROR.error("a view cannot be partitioned or sorted");
        }
        head.options().notices().forEach(ddl.script()::notice);
        if (head.unlogged() && !object.equals("table")) {
            throw new SqlException(
                    object.equals("view") ? SqlState.SYNTAX_ERROR : SqlState.FEATURE_NOT_SUPPORTED,
                    object + "s cannot be unlogged");
        }
        if (head.unlogged()) {
            ddl.script().notice(UNLOGGED);
        }
        return true;
    }

    private static void requireDistinct(List<String> names) {
        Set<String> seen = new LinkedHashSet<>();
        for (String name : names) {
            DdlContext.requireNoTwin(name, seen);
            if (!seen.add(name)) {
                throw SqlState.DUPLICATE_COLUMN.error("column \"%s\" specified more than once", name);
            }
        }
    }

    void recursiveView(Definition.CreateRecursiveView create) {
        String name = Keywords.quoteIfNeeded(create.head().name().last());
        String query = "WITH RECURSIVE %1$s%2$s AS (%3$s) SELECT * FROM %1$s"
                .formatted(name, Keywords.list(create.columns()), new QueryText(create.query()).text());
        fromQuery(new Definition.CreateFromQuery(create.head(), "view", List.of(), Lexer.statement(query), true));
    }

    void fromQuery(Definition.CreateFromQuery create) {
        Parsing.requireQuery(create.query());
        boolean view = create.object().equals("view");
        Clearance clearance = ddl.typing().clearance();
        StoredQuery stored = ddl.typing()
                .numerics()
                .computing(
                        view ? Arithmetic.PORTABLE : Arithmetic.FAST,
                        () -> clearance.in(
                                view ? Clearance.Mode.STORED : Clearance.Mode.CHECKED,
                                () -> StoredQuery.of(ddl, create.query(), UnaryOperator.identity())));
        if (view && stored.reads().isShapedByData()) {
            throw SqlState.FEATURE_NOT_SUPPORTED
                    .error("a view's PIVOT must list its values")
                    .withHint("Write ON key IN (value, ...).");
        }
        if (create.object().endsWith("view") && ddl.typing().findings().locksRows()) {
            throw SqlException.unsupported("a locking clause in a view")
                    .withHint("Put it in the query that reads the view.");
        }
        Head head = create.head();
        QualifiedName target = nameFor(create, stored);
        if (!mayCreate(head, target, create.object())) {
            return;
        }
        List<SqlType> types = view ? Value.types(stored.inView()) : stored.columnTypes(target);
        List<SqlType.Field> columns = new ArrayList<>();
        Optional<Relation> replaced = ddl.occupant(target).filter(_ -> view);
        Access access =
                replaced.map(this::inherited).orElseGet(() -> ddl.access().ofNew(ObjectKind.TABLE, target));
        Declarations declared = traits(head, target)
                .withAccess(PolicyDefinitions.withOptions(access, head.options().ofView()));
        List<String> names = stored.rows().isOpen() ? List.of() : names(create, stored.rows());
        if (!names.isEmpty()) {
            replaced.ifPresent(old -> Views.requireSameColumns(old, names, types));
        }
        for (int i = 0; i < names.size(); i++) {
            String name = names.get(i);
            String comment = replaced.flatMap(old -> old.column(name))
                    .map(Attribute::comment)
                    .orElse(null);
            declared = declared.with(name, Declarations.Column.of(types.get(i), null, comment));
            columns.add(new SqlType.Field(name, types.get(i)));
        }
        if (!create.object().equals("table")) {
            stored.relations().forEach(ddl.locks()::dependency);
            String text = stored.pinned().text();
            boolean renames = !names.isEmpty() && !names.equals(stored.names());
            declared = declared.withQuery(
                    renames ? QueryText.renamed(text, target.name(), names) : text,
                    Relation.namesOf(stored.relations()));
            declared = view ? declared : declared.materialized(create.withData());
        }
        // A query cannot run again once a table that it may read has been replaced.
        boolean movesPoints = ddl.occupant(target)
                .filter(old -> stored.relations().stream()
                        .anyMatch(read -> read.oid() == old.oid() || read.kind().hasQuery()))
                .isEmpty();
        Sql query = view ? stored.rows().sql(stored.inView()) : stored.inTable(target, columns, movesPoints);
        if (!create.withData()) {
            query = Sql.of("SELECT * FROM ($1) LIMIT 0", query);
            ddl.script().runsNoQuery();
        } else if (!view) {
            stored.requirePopulated();
        }
        clearance.inspect(query);
        Sql list = create.columns().isEmpty() ? Sql.empty() : Sql.of(" ($1)", Sql.names(create.columns()));
        ddl.add("$1$2 AS $3", head(head, target, view ? "VIEW" : "TABLE"), list, query);
        replaced.ifPresent(old -> ddl.copyComment(old, target));
        ddl.script().keep(target.record(), declared);
        Partitions.created(ddl, target, head.options().layout());
        if (!head.options().ofView().isEmpty()) {
            PolicyDefinitions.requireWritableIfChecked(ddl, target);
        }
        if (replaced.isPresent()) {
            followScales(replaced.get(), types);
        } else if (!view && types.stream().anyMatch(SqlType::isPlainNumeric)) {
            refillIfNeeded(ddl, target, stored);
        }
    }

    /** A view runs with its owner's rights, so a writer who replaces another's becomes its owner. */
    private Access inherited(Relation replaced) {
        Securable old = ddl.catalog().rights().on(replaced);
        Principal user = ddl.access().user();
        return (user.owns(old) ? old.access() : old.access().passing(old.owner(), user.name()))
                .withViewOptions(Set.of());
    }

    /** The views over a view have its scales in their translations. */
    private void followScales(Relation old, List<SqlType> types) {
        List<Attribute> columns = old.columns();
        if (IntStream.range(0, Math.min(columns.size(), types.size()))
                .anyMatch(i -> columns.get(i).type().scale() != types.get(i).scale())) {
            ddl.then(ddl.qualify(old), (next, view) -> new DependentViews(next).followTypes(view));
        }
    }

    /** The query is not translated again, because the new table may hide one that it reads. */
    private static void refillIfNeeded(DdlContext ddl, QualifiedName target, StoredQuery query) {
        NumericPoints.afterFilling(ddl, target, true, (next, table) -> {
            next.add("INSERT INTO $1 SELECT * FROM ($2)", target, query.inTable(target, table.fields(), true));
            refillIfNeeded(next, target, query);
        });
    }

    private QualifiedName nameFor(Definition.CreateFromQuery create, StoredQuery stored) {
        Head head = create.head();
        if (create.object().equals("table")) {
            return ddl.nameFor(head, head.temporary());
        }
        boolean readsTemporary =
                stored.relations().stream().anyMatch(used -> used.origin() == Relation.Origin.TEMPORARY);
        if (!create.object().equals("view")) {
            if (readsTemporary || head.temporary()) {
                throw SqlState.FEATURE_NOT_SUPPORTED.error("materialized views must not use temporary tables or views");
            }
            if (create.query().tokens().stream().anyMatch(token -> token.kind() == Token.Kind.PARAMETER)) {
                throw SqlState.FEATURE_NOT_SUPPORTED.error(
                        "materialized views may not be defined using bound parameters");
            }
        } else if (readsTemporary && !head.temporary()) {
            String name = head.name().last();
            ddl.script().notice("view \"%s\" will be a temporary view".formatted(name));
        }
        return ddl.nameFor(head, head.temporary() || readsTemporary);
    }

    private static List<String> names(Definition.CreateFromQuery create, QueryRows rows) {
        if (rows.outputs().isEmpty()) {
            throw SqlException.unsupported("a relation with no columns");
        }
        if (create.columns().size() > rows.outputs().size()) {
            throw SqlState.SYNTAX_ERROR.error("too many column names were specified");
        }
        List<String> names = new ArrayList<>(create.columns());
        rows.outputs().stream().skip(names.size()).forEach(output -> names.add(output.name()));
        requireDistinct(names);
        return names;
    }
}
