package io.lakegate.worker.procedure;

import static java.util.stream.Collectors.joining;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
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
import io.lakegate.worker.statement.StatementContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** CALL lakegate.something(...). DuckDB evaluates the arguments, as the columns of a query. */
public final class ProcedurePlan implements Plan {
    /** A parameter without a fallback must be given. */
    private record Formal(
            String name, BaseType type, @Nullable String fallback) {}

    /** What carries them out. */
    public record Procedures(RestoreTable restore, ImportDelta delta, RepairLake repair) {}

    /** A procedure has the name of its kind of statement. */
    private static final Map<StatementKind, List<Formal>> FORMALS = Map.of(
            StatementKind.RESTORE_TABLE, List.of(text("table_name"), new Formal("snapshot", BaseType.INT8, null)),
            StatementKind.IMPORT_DELTA,
                    List.of(text("delta_table"), text("table_name"), new Formal("adopt", BaseType.BOOL, "false")),
            StatementKind.GIVE_UP_FILES, List.of(text("kind"), text("ids")),
            StatementKind.MAP_BY_NAME, List.of(new Formal("mapping", BaseType.INT4, null)),
            StatementKind.REPAIR_BOUNDS, List.of());

    private final StatementContext context;
    private final Procedures all;
    private final String name;
    private final StatementKind kind;
    private final List<Formal> formals;
    private final QueryPlan arguments;

    public ProcedurePlan(EnginePlanner planner, Procedures all, Command.Call call, List<Integer> declaredOids) {
        context = planner.context();
        this.all = all;
        name = "lakegate." + call.procedure();
        kind = FORMALS.keySet().stream()
                .filter(each -> nameOf(each).equals(name))
                .findAny()
                .orElseThrow(this::unknown);
        formals = FORMALS.getOrDefault(kind, List.of());
        Map<Formal, Argument> given = match(call.arguments());
        List<Integer> oids = new ArrayList<>(declaredOids);
        given.forEach((formal, argument) -> inferType(formal, argument.value(), oids));
        List<Sql> columns = new ArrayList<>();
        formals.forEach(formal -> columns.add(column(formal, given.get(formal))));
        // A procedure may have no arguments, and a query needs a column.
        columns.add(Sql.literal("call"));
        arguments = planner.query(Sql.of("SELECT $1", Sql.list(columns)), oids);
    }

    private static Formal text(String name) {
        return new Formal(name, BaseType.TEXT, null);
    }

    private static String nameOf(StatementKind kind) {
        return "lakegate." + kind.name().toLowerCase(Locale.ROOT);
    }

    private SqlException unknown() {
        Stream<String> names = FORMALS.keySet().stream().map(ProcedurePlan::nameOf);
        return SqlState.UNDEFINED_FUNCTION
                .error("procedure %s does not exist", name)
                .withHint(names.sorted().collect(joining(", ", "The procedures are ", ".")));
    }

    private RepairLake repairing() {
        context.permissions().requireOwner(name);
        context.transaction().requireNoBlock(name);
        return all.repair();
    }

    private Map<Formal, Argument> match(List<Argument> list) {
        Map<Formal, Argument> given = new HashMap<>();
        for (int i = 0; i < list.size(); i++) {
            Argument argument = list.get(i);
            Stream<Formal> candidates = argument.name().isEmpty()
                    ? formals.stream().skip(i)
                    : formals.stream().filter(formal -> formal.name().equals(argument.name()));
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
        return SqlState.UNDEFINED_FUNCTION
                .error("procedure %s takes other arguments", name)
                .withHint(formals.stream()
                        .map(formal -> formal.name() + (formal.fallback() == null ? "" : " => " + formal.fallback()))
                        .collect(joining(", ", "Call it as " + name + "(", ").")));
    }

    @Override
    public List<PgType> parameterTypes() {
        return arguments.parameterTypes();
    }

    @Override
    public Outcome run(Parameters parameters, List<Format> formats) {
        context.transaction().requireLakeWritable(kind);
        Row values = arguments.row(parameters);
        if (context.environment().rights().current().isRestricted()) {
            throw SqlState.INSUFFICIENT_PRIVILEGE
                    .error("permission denied for procedure " + name)
                    .withDetail("It is closed to members, and to users to whom row security applies.");
        }
        if (IntStream.range(0, formals.size()).anyMatch(values::isNull)) {
            throw SqlState.NULL_VALUE_NOT_ALLOWED.error("the arguments of %s cannot be NULL", name);
        }
        switch (kind) {
            case RESTORE_TABLE -> all.restore().run(values.text(0), values.text(1));
            case IMPORT_DELTA -> all.delta().run(values.text(0), values.text(1), values.isTrue(2));
            case GIVE_UP_FILES -> repairing().apply(repairs -> repairs.giveUpFiles(values.text(0), values.text(1)));
            case MAP_BY_NAME -> repairing().apply(repairs -> repairs.mapByName(values.number(0)));
            case REPAIR_BOUNDS -> repairing().bounds();
            default -> throw unknown();
        }
        return new Outcome.Done("CALL");
    }

    @Override
    public void close() {
        arguments.close();
    }
}
