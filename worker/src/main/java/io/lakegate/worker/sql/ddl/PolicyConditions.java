package io.lakegate.worker.sql.ddl;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.analysis.Clearance;
import io.lakegate.worker.sql.analysis.Findings;
import io.lakegate.worker.sql.builtin.BuiltInRules;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.declared.RowSecurity;
import io.lakegate.worker.sql.declared.RowSecurity.Condition;
import io.lakegate.worker.sql.declared.RowSecurity.Policy;
import io.lakegate.worker.sql.deparse.RowExpressions;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.query.Context;
import io.lakegate.worker.sql.query.Expressions;
import io.lakegate.worker.sql.query.QueryText;
import io.lakegate.worker.sql.query.RangeVariable;
import io.lakegate.worker.sql.query.Scope;
import io.lakegate.worker.sql.query.ViewDependencies;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.From;
import io.lakegate.worker.sql.syntax.Keywords;
import io.lakegate.worker.sql.syntax.Parser;
import io.lakegate.worker.sql.syntax.Span;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The expressions of one table's policies: checks them, gives the texts that are kept, and has those follow what they name. */
record PolicyConditions(DdlContext ddl, Relation table) {
    /** A policy, and the table that it is on. */
    record Placed(Relation table, Policy policy) {}

    /** An expression with subqueries, and what each of its names means. The first use is the table's own row. */
    private record Traced(Source source, ViewDependencies reads, Findings findings) {}

    Condition of(Source written) {
        Expression expression = Parser.expression(written);
        if (expression.nodes().stream().anyMatch(node -> node instanceof Expression.Call call && call.over() != null)) {
            throw SqlState.WINDOWING_ERROR.error("window functions are not allowed in policy expressions");
        }
        if (written.tokens().stream().anyMatch(token -> token.kind() == Token.Kind.PARAMETER)) {
            throw SqlState.UNDEFINED_PARAMETER.error("a policy cannot have parameters");
        }
        Traced traced = traced(written, Clearance.Mode.STORED);
        if (traced.findings().clearance().isUnanalysed()) {
            throw SqlException.unsupported("SQL that only DuckDB can read in a policy");
        }
        if (traced.findings().locksRows()) {
            throw SqlException.unsupported("a locking clause in a policy");
        }
        if (expression.hasSubquery()) {
            return qualified(traced, UnaryOperator.identity(), (_, name) -> name);
        }
        RowExpressions.Checked checked = new RowExpressions(new Context(written, ddl.typing()), ddl.evaluator(), table)
                .check(new Expression.Part(expression, Span.of(written)), RowExpressions.Use.POLICY);
        return new Condition(checked.text(), checked.shown(), checked.columns(), false, List.of());
    }

    /** It has an analysis of its own, since the statement neither reads nor runs any of this. */
    private Traced traced(Source source, Clearance.Mode mode) {
        Typing typing = new Typing(BuiltInRules.RULES, ddl.environment(), new HashMap<>());
        Context context = new Context(source, typing, ViewDependencies.tracing(UnaryOperator.identity()));
        RangeVariable row = RangeVariable.of(table.name(), table.fields());
        From.Alias none = new From.Alias("", List.of(), List.of());
        context.reads().table(new From.Table(List.of(table.schema(), table.name()), none, null, Span.NONE, 0), row);
        typing.clearance()
                .guarding(() -> typing.clearance()
                        .in(
                                mode,
                                () -> new Expressions(context, Scope.of(row))
                                        .test("POLICY", Parser.expression(source))));
        return new Traced(source, context.reads(), typing.findings());
    }

    private Relation relationOf(ViewDependencies.Use use) {
        return ddl.environment()
                .table(use.name())
                .orElseThrow(() -> SqlException.unsupported("this relation in a policy"));
    }

    /** With every relation and column under its full name, which these functions may change. */
    private Condition qualified(
            Traced traced, UnaryOperator<QualifiedName> place, BiFunction<Relation, String, String> columnName) {
        QueryText text = traced.reads().pinned(traced.source(), ddl.typing(), ddl.catalog());
        ViewDependencies.Use own = traced.reads().uses().getFirst();
        String ownName = place.apply(ddl.qualify(table)).name();
        Set<Declarations.Name> uses = new LinkedHashSet<>();
        for (ViewDependencies.Use use :
                traced.reads().uses().subList(1, traced.reads().uses().size())) {
            Relation read = relationOf(use);
            if (read.origin() == Relation.Origin.TEMPORARY && table.origin() != Relation.Origin.TEMPORARY) {
                throw SqlException.unsupported("a temporary relation in the policy of a permanent table");
            }
            if (!ownName.equals(table.name()) && use.range().name().equals(ownName)) {
                throw SqlException.unsupported("giving a table the name of a range in its policy");
            }
            ddl.locks().dependency(read);
            QualifiedName name = place.apply(ddl.qualify(read));
            text.retarget(use.mention(), name.schema(), name.name());
            uses.add(new Declarations.Name(name.schema(), name.name()));
        }
        traced.reads().named().forEach((name, column) -> {
            ViewDependencies.Use use = column.use();
            String was = use.range().columns().get(column.index()).name();
            boolean hasAlias = column.index() < use.mention().alias().columns().size();
            String range = use.equals(own) ? ownName : use.range().name();
            text.replace(name, Keywords.qualified(range, hasAlias ? was : columnName.apply(relationOf(use), was)));
        });
        List<String> columns = traced.reads().used().stream()
                .filter(column -> column.use().equals(own))
                .map(column -> columnName.apply(
                        table, table.columns().get(column.index()).name()))
                .distinct()
                .toList();
        String whole = text.text();
        return new Condition(whole, new Constraint.Shown("(" + whole + ")", whole), columns, true, List.copyOf(uses));
    }

    private Traced traced(Condition condition) {
        return traced(Lexer.statement(condition.text()), Clearance.Mode.TRUSTED);
    }

    private static boolean names(Condition condition, Relation relation) {
        return condition.uses().contains(new Declarations.Name(relation.schema(), relation.name()));
    }

    private static Stream<Placed> all(DdlContext ddl) {
        Stream<Relation> tables = ddl.catalog().relations().stream()
                .filter(each -> each.kind() == Relation.Kind.TABLE)
                .filter(each -> each.origin() == Relation.Origin.TEMPORARY
                        || ddl.catalog().schemas().records().mayHaveRowSecurity());
        return tables.flatMap(each -> each.access().rows().policies().stream().map(policy -> new Placed(each, policy)));
    }

    /** The policies whose subqueries read the relation. */
    static List<Placed> reading(DdlContext ddl, Relation relation) {
        return all(ddl).filter(each -> each.policy().conditions().anyMatch(condition -> names(condition, relation)))
                .toList();
    }

    /** The policies that read the column, also those of its own table. */
    static List<Placed> reading(DdlContext ddl, Relation relation, Attribute column) {
        int index = relation.columns().indexOf(column);
        return all(ddl).filter(each -> each.policy().conditions().anyMatch(condition -> {
                    PolicyConditions its = new PolicyConditions(ddl, each.table());
                    return (each.table().oid() == relation.oid()
                                    && condition.columns().contains(column.name()))
                            || (names(condition, relation)
                                    && its.traced(condition).reads().used().stream()
                                            .anyMatch(used -> used.index() == index
                                                    && its.relationOf(used.use())
                                                                    .oid()
                                                            == relation.oid()));
                }))
                .toList();
    }

    /** Adds the stages in which policies follow a relation to this place, and its columns to their new names. */
    static void follow(DdlContext ddl, Relation relation, QualifiedName to, Map<String, String> columns) {
        QualifiedName from = ddl.qualify(relation);
        UnaryOperator<QualifiedName> place = name -> name.equals(from) ? to : name;
        BiFunction<Relation, String, String> columnName =
                (of, name) -> of.oid() == relation.oid() ? columns.getOrDefault(name, name) : name;
        for (Placed each : all(ddl).toList()) {
            PolicyConditions its = new PolicyConditions(ddl, each.table());
            Map<Condition, Condition> changed = new HashMap<>();
            each.policy()
                    .conditions()
                    .filter(old -> old.subqueries() && (each.table().oid() == relation.oid() || names(old, relation)))
                    .forEach(old -> changed.put(old, its.qualified(its.traced(old), place, columnName)));
            if (!changed.isEmpty()) {
                ddl.then(place.apply(ddl.qualify(each.table())), (next, now) -> {
                    RowSecurity rows = now.access()
                            .rows()
                            .changing(policy -> policy.oid() == each.policy().oid()
                                    ? policy.changing(old -> changed.getOrDefault(old, old))
                                    : policy);
                    next.keep(
                            now, next.declarations(now).withAccess(now.access().withRows(rows)));
                    // A join with USING, for one, cannot follow.
                    next.then(
                            next.qualify(now),
                            (last, whole) -> changed.values().forEach(new PolicyConditions(last, whole)::traced));
                });
            }
        }
    }
}
