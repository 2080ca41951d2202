package io.lakegate.worker.sql.query;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.analysis.Clearance;
import io.lakegate.worker.sql.declared.Privilege;
import io.lakegate.worker.sql.declared.RowSecurity.Condition;
import io.lakegate.worker.sql.declared.RowSecurity.Policy;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Principal;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Securable;
import io.lakegate.worker.sql.syntax.Parser;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The policies of one table, as they apply to whoever a translation now acts for. */
public record Policies(Context context, Relation table, Securable subject, Principal actor) {
    /** What a row must satisfy. The name is that of a restrictive policy, or else empty. */
    public record Test(String name, Sql sql) {}

    /** Empty if none can apply. */
    public static Optional<Policies> of(Context context, Relation table) {
        Clearance clearance = context.typing().clearance();
        if (table.kind() != Relation.Kind.TABLE || !clearance.applies()) {
            return Optional.empty();
        }
        Securable subject = clearance.rights().on(table);
        if (!clearance.actor().obeysPolicies(subject)) {
            return Optional.empty();
        }
        if (clearance
                .setting("row_security", context.environment().backend()::findSetting)
                .equals(Optional.of("off"))) {
            clearance.refuse(SqlState.INSUFFICIENT_PRIVILEGE.error(
                    "query would be affected by row-level security policy for table \"%s\"", table.name()));
        }
        return Optional.of(new Policies(context, table, subject, clearance.actor()));
    }

    public boolean readTables() {
        return subject.access().rows().policies().stream()
                .flatMap(Policy::conditions)
                .anyMatch(each -> !each.uses().isEmpty());
    }

    /** Whether the command may find this row, which has the table's columns. */
    public Sql using(Privilege command, RangeVariable row) {
        return Sql.join(" AND ", tests(command, Policy::using, row), Test::sql);
    }

    /** What a row that the command writes must satisfy. */
    public List<Test> checks(Privilege command, RangeVariable row) {
        return tests(
                command,
                policy -> policy.check() == null || command == Privilege.SELECT ? policy.using() : policy.check(),
                row);
    }

    /** Any permissive one must hold, and each restrictive one. */
    private List<Test> tests(Privilege command, Function<Policy, @Nullable Condition> part, RangeVariable row) {
        List<Sql> permissive = new ArrayList<>();
        List<Test> tests = new ArrayList<>();
        for (Policy policy : actor.policies(subject, command)) {
            Condition condition = part.apply(policy);
            if (condition != null && policy.permissive()) {
                permissive.add(translated(condition, row));
            } else if (condition != null) {
                tests.add(new Test(policy.name(), translated(condition, row)));
            }
        }
        tests.addFirst(
                new Test("", permissive.isEmpty() ? Sql.bool(false) : Sql.of("($1)", Sql.join(" OR ", permissive))));
        return tests;
    }

    /** It is detached, because its positions are not in the client's statement. */
    private Sql translated(Condition condition, RangeVariable row) {
        Typing typing = context.typing();
        Clearance clearance = typing.clearance();
        if (!condition.uses().isEmpty()) {
            context.changes().noteRead();
            if (typing.environment().readsPast()) {
                clearance.refuse(subject.denied()
                        .withDetail("Its policy reads other tables, and must find them as they are today."));
            }
        }
        Source source = Lexer.statement(condition.text());
        Context its = new Context(source, typing, ViewDependencies.tracing(UnaryOperator.identity()));
        Supplier<Sql> sql = () -> clearance.as(
                actor,
                () -> clearance.inPolicy(
                        () -> new Expressions(its, Scope.of(today(row))).test("POLICY", Parser.expression(source))));
        try {
            return Sql.of("($1)", condition.subqueries() ? clearance.entering(table, "policy", sql) : sql.get())
                    .detached();
        } catch (SqlException e) {
            throw e.without(SqlException.Field.POSITION);
        }
    }

    /** The row under the names that the table and its columns have today. */
    private RangeVariable today(RangeVariable row) {
        Relation present = Objects.requireNonNull(subject.relation());
        List<Output> columns = new ArrayList<>();
        for (int i = 0; i < table.columns().size(); i++) {
            Value value = row.columns().get(i).value();
            RelationGuard.today(table, present, i).ifPresent(name -> columns.add(new Output(name, value)));
        }
        return new RangeVariable(present.name(), columns, List.of(), RangeVariable.Knowledge.EXACT);
    }
}
