package io.lakegate.worker.sql.ddl;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.declared.Sequence.Options;
import io.lakegate.worker.sql.query.Context;
import io.lakegate.worker.sql.query.TypeNames;
import io.lakegate.worker.sql.syntax.Definition.Name;
import io.lakegate.worker.sql.syntax.SequenceSyntax.Option;
import io.lakegate.worker.sql.syntax.SequenceSyntax.Word;
import io.lakegate.worker.sql.types.SqlType;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A statement's options for a sequence, with PostgreSQL's defaults and checks. */
final class SequenceOptions {
    private final Context context;
    private final Map<Word, Option> given = new EnumMap<>(Word.class);
    private final @Nullable SqlType columnType;

    /** @param columnType of the column whose identity or serial this is */
    SequenceOptions(Context context, List<Option> options, @Nullable SqlType columnType) {
        this.context = context;
        this.columnType = columnType;
        for (Option option : options) {
            if (given.put(option.word(), option) != null || (columnType != null && option.word() == Word.AS)) {
                throw context.error(SqlState.SYNTAX_ERROR, "conflicting or redundant options", option.at());
            }
        }
    }

    /** @param before null for a new sequence */
    Options over(@Nullable Options before) {
        SqlType type = type().orElse(before == null ? SqlType.INT8 : before.sqlType());
        long increment = amount(Word.INCREMENT).orElse(before == null ? 1 : before.increment());
        if (increment == 0) {
            throw SqlException.invalidParameter("INCREMENT must not be zero");
        }
        long top = greatest(type);
        long maximum = increment > 0 ? top : -1;
        long minimum = increment > 0 ? 1 : -top - 1;
        if (before != null) {
            // A limit that was the old type's becomes the new type's.
            long oldTop = greatest(before.sqlType());
            boolean retyped = type().isPresent();
            maximum = retyped && before.maximum() == oldTop ? top : has(Word.MAXVALUE) ? maximum : before.maximum();
            minimum = retyped && before.minimum() == -oldTop - 1
                    ? -top - 1
                    : has(Word.MINVALUE) ? minimum : before.minimum();
        }
        maximum = limit(Word.MAXVALUE, maximum, type);
        minimum = limit(Word.MINVALUE, minimum, type);
        if (minimum >= maximum) {
            throw SqlException.invalidParameter(
                    "MINVALUE (%d) must be less than MAXVALUE (%d)".formatted(minimum, maximum));
        }
        Options options = new Options(
                type.name(),
                amount(Word.START).orElse(before != null ? before.start() : increment > 0 ? minimum : maximum),
                increment,
                minimum,
                maximum,
                amount(Word.CACHE).orElse(before == null ? 1 : before.cache()),
                given.get(Word.CYCLE) instanceof Option.Flag flag ? flag.on() : before != null && before.cycle());
        requireWithin(Word.START, options.start(), options);
        if (options.cache() <= 0) {
            throw SqlException.invalidParameter("CACHE (%d) must be greater than zero".formatted(options.cache()));
        }
        return options;
    }

    /** The next value, if the statement says RESTART. */
    Optional<Long> restart(Options options) {
        return has(Word.RESTART)
                ? Optional.of(requireWithin(Word.RESTART, amount(Word.RESTART).orElse(options.start()), options))
                : Optional.empty();
    }

    Optional<Name> name(Word word) {
        return given.get(word) instanceof Option.Named named ? Optional.of(named.name()) : Optional.empty();
    }

    static long requireWithin(Word word, long value, Options options) {
        if (value < options.minimum()) {
            throw SqlException.invalidParameter(
                    "%s value (%d) cannot be less than MINVALUE (%d)".formatted(word, value, options.minimum()));
        }
        if (value > options.maximum()) {
            throw SqlException.invalidParameter(
                    "%s value (%d) cannot be greater than MAXVALUE (%d)".formatted(word, value, options.maximum()));
        }
        return value;
    }

    private boolean has(Word word) {
        return given.containsKey(word);
    }

    private Optional<SqlType> type() {
        SqlType type = given.get(Word.AS) instanceof Option.Type parsed
                ? context.at(parsed.at(), () -> TypeNames.resolve(parsed.type()))
                        .orElse(SqlType.OPAQUE)
                : columnType;
        if (type != null && !type.isInteger()) {
            throw SqlException.invalidParameter((columnType == null ? "sequence" : "identity column")
                    + " type must be smallint, integer, or bigint");
        }
        return Optional.ofNullable(type);
    }

    private static long greatest(SqlType type) {
        return type.is(BaseType.INT2) ? Short.MAX_VALUE : type.is(BaseType.INT4) ? Integer.MAX_VALUE : Long.MAX_VALUE;
    }

    private long limit(Word word, long otherwise, SqlType type) {
        long limit = amount(word).orElse(otherwise);
        if (limit > greatest(type) || limit < -greatest(type) - 1) {
            throw SqlException.invalidParameter(
                    "%s (%d) is out of range for sequence data type %s".formatted(word, limit, type.sqlName()));
        }
        return limit;
    }

    private Optional<Long> amount(Word word) {
        String digits = given.get(word) instanceof Option.Amount amount ? amount.digits() : null;
        try {
            return Optional.ofNullable(digits).map(Long::valueOf);
        } catch (NumberFormatException e) {
            throw String.valueOf(digits).matches("-?\\d+")
                    ? new SqlException(
                            SqlState.NUMERIC_VALUE_OUT_OF_RANGE,
                            "value \"%s\" is out of range for type bigint".formatted(digits),
                            e)
                    : new SqlException(
                            SqlState.INVALID_TEXT_REPRESENTATION,
                            "invalid input syntax for type bigint: \"%s\"".formatted(digits),
                            e);
        }
    }
}
