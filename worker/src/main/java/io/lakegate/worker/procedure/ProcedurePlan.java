package io.lakegate.worker.procedure;

import static java.util.stream.Collectors.joining;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.ClientLink;
import io.lakegate.worker.sql.command.Argument;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.Placeholders;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.statement.EnginePlanner;
import io.lakegate.worker.statement.Outcome;
import io.lakegate.worker.statement.Plan;
import io.lakegate.worker.statement.QueryPlan;
import io.lakegate.worker.transaction.SessionEngine;
import io.lakegate.worker.transaction.Transaction;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** CALL lakegate.something(...). DuckDB evaluates the arguments, as the columns of a query. */
public final class ProcedurePlan implements Plan {
    /** A parameter without a fallback must be given. */
    private record Formal(
            String name, BaseType type, @Nullable String fallback) {}

    private record Procedure(List<Formal> formals, BiConsumer<ProcedureContext, List<String>> body) {}

    private static final Map<String, Procedure> PROCEDURES = Map.of(
            "restore_table",
            new Procedure(
                    List.of(new Formal("table_name", BaseType.TEXT, null), new Formal("snapshot", BaseType.INT8, null)),
                    (context, values) -> new RestoreTable(context).run(values.get(0), values.get(1))),
            "import_delta",
            new Procedure(
                    List.of(
                            new Formal("delta_table", BaseType.TEXT, null),
                            new Formal("table_name", BaseType.TEXT, null),
                            new Formal("adopt", BaseType.BOOL, "false")),
                    (context, values) -> new ImportDelta(context, values.get(0))
                            .run(values.get(1), Boolean.parseBoolean(values.get(2)))),
            "give_up_files",
            new Procedure(
                    List.of(new Formal("kind", BaseType.TEXT, null), new Formal("ids", BaseType.TEXT, null)),
                    (context, values) -> context.repair(repairs -> repairs.giveUpFiles(values.get(0), values.get(1)))),
            "repair_bounds",
            new Procedure(List.of(), (context, _) -> context.repairBounds()),
            "map_by_name",
            new Procedure(
                    List.of(new Formal("mapping", BaseType.INT4, null)),
                    (context, values) ->
                            context.repair(repairs -> repairs.mapByName(Long.parseLong(values.getFirst())))));

    private final ProcedureContext context;
    private final String name;
    private final Procedure procedure;
    private final QueryPlan arguments;

    public ProcedurePlan(
            SessionEngine engine,
            Transaction transaction,
            ClientLink client,
            Command.Call call,
            List<Integer> declaredOids) {
        name = "lakegate." + call.procedure();
        context = new ProcedureContext(engine, transaction, client, name);
        procedure = Optional.ofNullable(PROCEDURES.get(call.procedure()))
                .orElseThrow(() -> new SqlException(
                                SqlState.UNDEFINED_FUNCTION, "procedure %s does not exist".formatted(name))
                        .withHint("There are lakegate.import_delta and lakegate.restore_table."));
        Map<Formal, Argument> given = match(call.arguments());
        List<Integer> oids = new ArrayList<>(declaredOids);
        given.forEach((formal, argument) -> inferType(formal, argument.value(), oids));
        // The last column is for a procedure without arguments.
        String query = procedure.formals().stream()
                .map(formal -> column(formal, given.get(formal)) + ", ")
                .collect(joining("", "SELECT ", "'call'"));
        arguments = new EnginePlanner(engine, transaction).query(query, oids);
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

    private String column(Formal formal, @Nullable Argument argument) {
        String value = argument == null ? formal.fallback() : argument.text();
        if (value == null) {
            throw mismatch();
        }
        return switch (formal.type()) {
            case BOOL -> "(%s)::BOOLEAN::VARCHAR".formatted(value);
            case INT4 -> "(%s)::INTEGER::VARCHAR".formatted(value);
            default -> "(%s)::VARCHAR".formatted(value);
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
        context.requireWritable();
        List<String> values = arguments.textRow(parameters).stream()
                .map(value -> value.orElseThrow(() -> new SqlException(
                        SqlState.NULL_VALUE_NOT_ALLOWED, "the arguments of %s cannot be NULL".formatted(name))))
                .toList();
        procedure.body().accept(context, values);
        return new Outcome.Done("CALL");
    }

    @Override
    public void close() {
        arguments.close();
    }
}
