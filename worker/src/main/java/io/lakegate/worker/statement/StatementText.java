package io.lakegate.worker.statement;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.message.Column;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.rows.ColumnTypes;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.command.Placeholders;
import io.lakegate.worker.sql.ddl.Script;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.gate.SandboxRules;
import io.lakegate.worker.sql.lex.MappedSql;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.query.ChangePlanner;
import io.lakegate.worker.sql.rules.Arithmetic;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.translate.Translation;
import io.lakegate.worker.sql.translate.Translator;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A statement's text for DuckDB, and the types on both sides of it. A parameter has the type that the client declared,
 * else the one that PostgreSQL would infer, else DuckDB's, else text.
 */
final class StatementText {
    /** @param numbers the client's numbers of DuckDB's parameters. PostgreSQL allows gaps in them, and DuckDB does not */
    @SuppressWarnings("ArrayRecordComponent")
    record Rendered(MappedSql sql, int[] numbers) {}

    final Source source;
    final boolean hasPlaceholders;

    /** Then it needs no privilege, and no look at the catalog. */
    final boolean namesNothing;

    List<PgType> parameterTypes = List.of();
    private final int count;

    /** The types that DuckDB must be told of, by number. */
    private final Map<Integer, SqlType> knownTypes = new HashMap<>();

    /** The declared OIDs that only the catalog can explain, by number. */
    private final Map<Integer, Integer> ownTypes = new HashMap<>();

    private Translation translation =
            new Translation(Script.of(Sql.empty()), Optional.empty(), Map.of(), Optional.empty(), false, Analysis.NONE);
    private @Nullable Rendered rendered;

    StatementText(Source source, List<Integer> declaredOids) {
        this.source = source;
        int highest = new Placeholders(source).highest();
        hasPlaceholders = highest > 0;
        namesNothing = SandboxRules.namesNothing(source);
        count = Math.max(highest, declaredOids.size());
        for (int i = 0; i < declaredOids.size(); i++) {
            int oid = declaredOids.get(i);
            if (oid != 0 && oid != BaseType.UNKNOWN.oid()) {
                int number = i + 1;
                PgType.withOid(oid)
                        .ifPresentOrElse(
                                type -> knownTypes.put(number, SqlType.of(type)), () -> ownTypes.put(number, oid));
            }
        }
    }

    private static SqlType ownType(Catalog catalog, int oid) {
        return catalog.type(oid)
                .map(type -> type.userType().domain()
                        ? type.columns().getFirst().type().plain()
                        : type.asEnum())
                .or(() -> catalog.type(oid - 1L)
                        .filter(type -> !type.userType().domain())
                        .map(type -> type.asEnum().array()))
                .orElseThrow(() -> SqlState.FEATURE_NOT_SUPPORTED.error(
                        "parameters of the type with OID %s are not supported", Integer.toUnsignedString(oid)));
    }

    /** With no destination, the statement is left in DuckDB's dialect. */
    void translate(
            Environment environment,
            Optional<Translator.Destination> destination,
            ChangePlanner.Mode mode,
            Arithmetic arithmetic,
            Function<Sql, String> evaluator) {
        ownTypes.forEach((number, oid) -> knownTypes.computeIfAbsent(number, _ -> ownType(environment.catalog(), oid)));
        Translator translator = new Translator(source, knownTypes, environment, mode);
        Function<Translator, Translation> inDialect = _ -> destination
                .map(to -> translator.define(evaluator).orElseGet(() -> translator.translate(to, arithmetic)))
                .or(() -> translator.defineAsDuckDb(evaluator))
                .orElseGet(translator::untouched);
        translation = namesNothing ? inDialect.apply(translator) : translator.cleared(inDialect);
        knownTypes.putAll(translation.parameters());
        rendered = null;
    }

    Translation translation() {
        return translation;
    }

    /** Whether it can be described without asking DuckDB. */
    boolean knowsAllTypes() {
        return knowsColumns() && IntStream.of(rendered().numbers()).allMatch(knownTypes::containsKey);
    }

    boolean takesArrays() {
        return knownTypes.values().stream().anyMatch(SqlType::isArray);
    }

    /** For a step of its script, or one of a staged write's queries. */
    Rendered render(Sql sql) {
        SortedSet<Integer> numbers = new TreeSet<>();
        if (count > 0) {
            sql.render(source.text(), number -> Boolean.toString(numbers.add(number)));
        }
        int[] used = numbers.stream().mapToInt(Integer::intValue).toArray();
        MappedSql mapped =
                sql.render(source.text(), number -> placeholder(number, used).text());
        return new Rendered(mapped, used);
    }

    /** The translation's first statement. */
    Rendered rendered() {
        if (rendered == null) {
            rendered = render(translation.sql());
        }
        return rendered;
    }

    /** Takes DuckDB's inferences for the types that are still open. True if it must be told of more types now. */
    boolean resolveParameters(List<DuckType> inferred) {
        int before = knownTypes.size();
        Map<Integer, PgType> types = new HashMap<>();
        for (int i = 0; i < inferred.size(); i++) {
            if (inferred.get(i).id() == DuckType.Id.INVALID) {
                knownTypes.putIfAbsent(rendered().numbers()[i], SqlType.TEXT);
            } else {
                // A parameter has no modifier: one compared with a numeric(4,2) column is not rounded to that.
                PgType type = ColumnTypes.of(inferred.get(i));
                types.put(rendered().numbers()[i], new PgType(type.base(), type.array(), PgType.NO_MODIFIER));
            }
        }
        knownTypes.forEach((number, type) -> types.put(number, type.onWire()));
        parameterTypes = IntStream.rangeClosed(1, count)
                .mapToObj(number -> Optional.ofNullable(types.get(number))
                        .orElseThrow(() -> SqlState.INDETERMINATE_DATATYPE.error(
                                "could not determine data type of parameter $" + number)))
                .toList();
        return knownTypes.size() > before;
    }

    private Sql placeholder(int number, int[] used) {
        Sql placeholder = new Sql.Parameter(Arrays.binarySearch(used, number) + 1);
        SqlType type = knownTypes.get(number);
        return type == null
                ? placeholder
                : Parameters.engineType(type.element().onWire())
                        .map(element ->
                                Sql.of("CAST($1 AS $2)", placeholder, element.withDimensions(type.dimensions())))
                        .orElse(placeholder);
    }

    /** The statement with a NULL of the right type for each parameter. It is for describing, and never runs. */
    MappedSql withNulls() {
        IntFunction<Sql> nullOf = number -> Sql.of("CAST(NULL AS $1)", SqlType.of(parameterTypes.get(number - 1)));
        return translation
                .sql()
                .render(source.text(), number -> nullOf.apply(number).text());
    }

    /** Whether the columns' types are known without DuckDB's word. */
    boolean knowsColumns() {
        List<SqlType.Field> known = translation.columns().orElse(null);
        return known != null && known.stream().noneMatch(column -> column.type().isOpaque());
    }

    /** The columns as the client sees them, given DuckDB's. */
    List<Column> columns(List<DuckType.Field> engine) {
        List<SqlType.Field> known = translation.columns().orElse(null);
        if (known == null || (known.size() != engine.size() && !knowsColumns())) {
            return engine.stream()
                    .map(field -> new Column(field.name(), ColumnTypes.of(field.type())))
                    .toList();
        }
        List<Column> columns = new ArrayList<>();
        for (SqlType.Field field : known) {
            PgType type = field.type().isOpaque()
                    ? ColumnTypes.of(engine.get(columns.size()).type())
                    : field.type().onWire();
            columns.add(new Column(field.name(), type, field.origin()));
        }
        return columns;
    }
}
