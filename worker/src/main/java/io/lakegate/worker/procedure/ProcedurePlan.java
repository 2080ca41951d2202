package io.lakegate.worker.procedure;

import static java.util.stream.Collectors.joining;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.access.Permissions;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.sql.command.Argument;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.Placeholders;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.statement.EnginePlanner;
import io.lakegate.worker.statement.Outcome;
import io.lakegate.worker.statement.Plan;
import io.lakegate.worker.statement.QueryPlan;
import io.lakegate.worker.transaction.Transaction;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** CALL lakegate.something(...). DuckDB evaluates the arguments, as the columns of a query. */
public final class ProcedurePlan implements Plan {
    /** A parameter without a fallback must be given. */
    private record Formal(
            String name, BaseType type, @Nullable String fallback) {}

    /** What carries them out. */
    public record Procedures(RestoreTable restore, ImportDelta delta, RepairLake repair, Permissions permissions) {}

    private record Procedure(StatementKind kind, Consumer<Row> body, List<Formal> formals) {
        Procedure(StatementKind kind, Consumer<Row> body, Formal... formals) {
            this(kind, body, List.of(formals));
        }
    }

    private final Transaction transaction;
    private final String name;
    private final Procedure procedure;
    private final QueryPlan arguments;

    public ProcedurePlan(
            EnginePlanner planner,
            Transaction transaction,
            Procedures all,
            Command.Call call,
            List<Integer> declaredOids) {
        this.transaction = transaction;
        name = "lakegate." + call.procedure();
        procedure = named(call.procedure(), all);
        Map<Formal, Argument> given = match(call.arguments());
        List<Integer> oids = new ArrayList<>(declaredOids);
        given.forEach((formal, argument) -> inferType(formal, argument.value(), oids));
        List<Sql> columns = new ArrayList<>();
        procedure.formals().forEach(formal -> columns.add(column(formal, given.get(formal))));
        // A procedure may have no arguments, and a query needs a column.
        columns.add(Sql.literal("call"));
        arguments = planner.query(Sql.of("SELECT $1", Sql.list(columns)), oids);
    }

    private Procedure named(String procedure, Procedures all) {
        return switch (procedure) {
            case "restore_table" ->
                new Procedure(
                        StatementKind.RESTORE_TABLE,
                        values -> all.restore().run(values.text(0), values.text(1)),
                        new Formal("table_name", BaseType.TEXT, null),
                        new Formal("snapshot", BaseType.INT8, null));
            case "import_delta" ->
                new Procedure(
                        StatementKind.IMPORT_DELTA,
                        values -> all.delta().run(values.text(0), values.text(1), values.isTrue(2)),
                        new Formal("delta_table", BaseType.TEXT, null),
                        new Formal("table_name", BaseType.TEXT, null),
                        new Formal("adopt", BaseType.BOOL, "false"));
            case "give_up_files" ->
                new Procedure(
                        StatementKind.GIVE_UP_FILES,
                        values -> repairing(all).apply(repairs -> repairs.giveUpFiles(values.text(0), values.text(1))),
                        new Formal("kind", BaseType.TEXT, null),
                        new Formal("ids", BaseType.TEXT, null));
            case "map_by_name" ->
                new Procedure(
                        StatementKind.MAP_BY_NAME,
                        values -> repairing(all).apply(repairs -> repairs.mapByName(values.number(0))),
                        new Formal("mapping", BaseType.INT4, null));
            case "repair_bounds" ->
                new Procedure(StatementKind.REPAIR_BOUNDS, _ -> repairing(all).bounds());
            default ->
                throw new SqlException(SqlState.UNDEFINED_FUNCTION, "procedure %s does not exist".formatted(name))
                        .withHint("There are lakegate.import_delta and lakegate.restore_table.");
        };
    }

    private RepairLake repairing(Procedures all) {
        all.permissions().requireOwner(name);
        transaction.requireNoBlock(name);
        return all.repair();
    }

    private Map<Formal, Argument> match(List<Argument> list) {
        Map<Formal, Argument> given = new HashMap<>();
        for (int i = 0; i < list.size(); i++) {
            Argument argument = list.get(i);
            Stream<Formal> candidates = argument.name().isEmpty()
                    ? procedure.formals().stream().skip(i)
                    : procedure.formals().stream()
                            .filter(formal -> formal.name().equals(argument.name()));
            if (given.put(candidates.findFirst().orElseThrow(this::mismatch), argument) != null) {
                throw mismatch();
            }
        }
        return given;
    }

    private static void inferType(Formal formal, Source value, List<Integer> oids) {
        if (value.tokens().size() == 2 && value.tokens().getFirst().kind() == Token.Kind.PARAMETER) {
            int number = new Placeholders(value).highest();
            oids.addAll(Collections.nCopies(Math.max(0, number - oids.size()), 0));
            if (oids.get(number - 1) == 0) {
                oids.set(number - 1, formal.type().oid());
            }
        }
    }

    private Sql column(Formal formal, @Nullable Argument argument) {
        String value = argument == null ? formal.fallback() : argument.text();
        if (value == null) {
            throw mismatch();
        }
        Sql sql = Sql.verbatim(value);
        return switch (formal.type()) {
            case BOOL -> Sql.of("($1)::BOOLEAN", sql);
            case INT4 -> Sql.of("($1)::INTEGER", sql);
            default -> Sql.of("($1)::VARCHAR", sql);
        };
    }

    private SqlException mismatch() {
        return new SqlException(SqlState.UNDEFINED_FUNCTION, "procedure %s takes other arguments".formatted(name))
                .withHint(procedure.formals().stream()
                        .map(formal -> formal.name() + (formal.fallback() == null ? "" : " => " + formal.fallback()))
                        .collect(joining(", ", "Call it as " + name + "(", ").")));
    }

    @Override
    public List<PgType> parameterTypes() {
        return arguments.parameterTypes();
    }

    @Override
    public Outcome run(Parameters parameters, List<Format> formats) {
        transaction.requireLakeWritable(procedure.kind());
        Row values = arguments.row(parameters);
        if (IntStream.range(0, procedure.formals().size()).anyMatch(values::isNull)) {
            throw new SqlException(
                    SqlState.NULL_VALUE_NOT_ALLOWED, "the arguments of %s cannot be NULL".formatted(name));
        }
        procedure.body().accept(values);
        return new Outcome.Done("CALL");
    }

    @Override
    public void close() {
        arguments.close();
    }
}
