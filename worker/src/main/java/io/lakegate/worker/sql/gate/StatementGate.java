package io.lakegate.worker.sql.gate;

import static io.lakegate.worker.sql.gate.SandboxRules.denied;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.command.Argument;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.CopyTable;
import io.lakegate.worker.sql.command.StatementHead;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Admits a client's commands, before anything of them is translated or bound: binding alone opens files.
 *
 * @param requireMayCall throws if the session's role may not call the privileged function of this name
 * @param isInLake whether the first part of a name with these qualifiers is the lake, or one of its schemas
 */
public record StatementGate(
        SandboxRules rules, Consumer<String> requireMayCall, boolean hasDelta, Predicate<List<String>> isInLake) {
    private static final Set<String> STORED_OBJECTS = Set.of("macro", "function");

    /** Returns the command to run in its place, which has a check round each computed {@link GuardedArgument}. */
    public Command admit(Command command) {
        switch (command) {
            case Command.Engine engine -> {
                return admit(engine, true);
            }
            case Command.CopyOut copy -> {
                return new Command.CopyOut(admit(copy.query(), false), copy.table(), copy.options());
            }
            case Command.CopyToFile copy -> {
                return new Command.CopyToFile(admit(copy.query(), false), copy.table(), copy.path(), copy.format());
            }
            case Command.CopyIn copy -> checkLoaded(copy.table());
            case Command.CopyFromFile copy -> checkLoaded(copy.table());
            case Command.Declare declare -> admit(declare.query(), false);
            case Command.Call call -> checkAll(call.arguments());
            case Command.Execute execute -> checkAll(execute.arguments());
            case Command.Prepare prepare -> checkAll(prepare.types());
            case Command.Lock lock -> lock.tables().forEach(name -> rules.check(Use.table(name)));
            // The session carries out the rest by itself.
            default -> {}
        }
        return command;
    }

    /** The part of the check that needs neither the lake nor the role. */
    public static void checkKind(Source source) {
        AllowedStatements.check(source, StatementHead.of(source));
    }

    private Command.Engine admit(Command.Engine command, boolean mayStandAlone) {
        SandboxRules.checkTokens(command.source());
        StatementHead head = StatementHead.of(command.source());
        AllowedStatements.check(command.source(), head);
        checkTarget(head);
        List<Use> uses = Uses.in(command.source());
        Source source = GuardedArgument.withChecks(command.source(), uses);
        boolean same = source.tokens().size() == command.source().tokens().size();
        boolean standsAlone = mayStandAlone
                && head.start() == 0
                && ((head.isQuery() && command.kind() != StatementKind.CREATE_TABLE_AS)
                        || head.verb().equals("call"));
        check(same ? uses : Uses.in(source), standsAlone);
        return same ? command : new Command.Engine(source, command.kind());
    }

    private void check(List<Use> uses, boolean standsAlone) {
        for (Use use : uses) {
            if (use.open() >= 0 && rules.isPrivileged(use.name())) {
                requireMayCall.accept(use.name());
                if (!standsAlone) {
                    throw denied("function %s as part of another statement".formatted(use.name()))
                            .withHint("Run it by itself, with CALL or SELECT.");
                }
            } else if (use.kind() == Use.Kind.TARGET) {
                checkChanged(use.parts(), false);
            }
            rules.check(use);
        }
        List<Use> reached = Reach.from(uses, 0);
        reached.subList(uses.size(), reached.size()).forEach(rules::checkUnlessUpkeep);
    }

    private void checkAll(List<Argument> arguments) {
        arguments.forEach(argument -> checkExpression(argument.value()));
    }

    private void checkExpression(Source source) {
        SandboxRules.checkTokens(source);
        check(Uses.in(source), false);
    }

    private void checkLoaded(CopyTable table) {
        rules.check(Use.table(table.name()));
        checkChanged(table.name(), false);
        Source condition = table.condition();
        if (condition != null) {
            checkExpression(condition);
        }
    }

    private void checkTarget(StatementHead head) {
        List<String> target = head.target();
        if (target.isEmpty()) {
            return;
        }
        target.forEach(SandboxRules::checkName);
        boolean isSchema = head.object().equals("schema");
        if (hasDelta && isSchema && target.getFirst().equalsIgnoreCase("delta")) {
            throw inDelta();
        }
        checkChanged(target, isSchema);
        if (head.verb().equals("create") && STORED_OBJECTS.contains(head.object())) {
            String name = Lexer.fold(target.getLast());
            UnsafeDefinitions.faultOfMacroName(name).ifPresent(fault -> {
                throw SqlState.INSUFFICIENT_PRIVILEGE.error(fault);
            });
            // DuckDB would find the macro first, also in the SQL that PostgreSQL's functions are translated to.
            if (rules.isBuiltIn(name)) {
                throw SqlState.DUPLICATE_FUNCTION
                        .error("function \"%s\" is built in", name)
                        .withHint("Give the macro another name.");
            }
        }
    }

    /** All sessions of a worker would share what is put in DuckDB's database "memory". */
    private void checkChanged(List<String> name, boolean ofSchema) {
        List<String> qualifiers = name.subList(0, name.size() - 1);
        String first = qualifiers.isEmpty() ? "" : Lexer.fold(qualifiers.getFirst());
        if (hasDelta && first.equals("delta")) {
            throw inDelta();
        }
        if (first.equals("memory") && !isInLake.test(ofSchema ? List.of(first, "") : qualifiers)) {
            throw denied("database memory").withHint("Use a temporary table, or create the schema in the lake.");
        }
    }

    private static SqlException inDelta() {
        return denied("schema delta").withDetail("It shows the tenant's Delta tables, which are read-only.");
    }
}
