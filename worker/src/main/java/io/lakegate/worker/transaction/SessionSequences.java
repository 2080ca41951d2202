package io.lakegate.worker.transaction;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.errors.EngineErrors;
import io.lakegate.worker.lake.Uploads;
import io.lakegate.worker.sequence.Counters;
import io.lakegate.worker.sequence.Progression;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.declared.Sequence;
import io.lakegate.worker.sql.declared.Sequence.Position;
import io.lakegate.worker.sql.rules.DrawnValues;
import io.lakegate.worker.sql.rules.SequenceState;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Sequences;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A session's use of the lake's sequences, and the counts of its temporary ones. */
public final class SessionSequences implements SequenceState {
    private final SessionConnection engine;
    private final Transaction transaction;
    private final Counters counters;
    private final Uploads uploads;

    /** By series. */
    private final Map<UUID, Position> temporary = new HashMap<>();

    /** By sequence, because RESTART leaves currval as it is. */
    private final Map<UUID, Long> current = new HashMap<>();

    /** By sequence: how many values the running statement has drawn since it last read the current one. */
    private final Map<UUID, Integer> unread = new HashMap<>();

    /** By sequence: the function that has read it after several draws. */
    private final Map<UUID, String> overtaken = new HashMap<>();

    private @Nullable UUID lastUsed;
    private @Nullable DrawnValues attempts;
    private boolean changed;

    public SessionSequences(SessionConnection engine, Transaction transaction, Counters counters, Uploads uploads) {
        this.counters = counters;
        this.uploads = uploads;
        this.engine = engine;
        this.transaction = transaction;
    }

    @Override
    public synchronized void startStatement() {
        unread.clear();
        overtaken.clear();
    }

    @Override
    public synchronized long next(Relation relation) {
        Sequence sequence = Sequences.definition(relation);
        long value = attempts == null
                ? draw(relation, sequence)
                : attempts.next(sequence.series().id(), () -> draw(relation, sequence));
        current.put(sequence.id(), value);
        lastUsed = sequence.id();
        unread.merge(sequence.id(), 1, Integer::sum);
        overtaken.remove(sequence.id());
        changed = true;
        return value;
    }

    private long draw(Relation relation, Sequence sequence) {
        if (relation.origin() == Relation.Origin.TEMPORARY) {
            long value = Progression.after(position(relation), sequence.options(), relation.name());
            temporary.put(sequence.series().id(), new Position(value, true));
            return value;
        }
        transaction.requireLakeWritable(StatementKind.NEXTVAL);
        long value = EngineErrors.translating(() -> counters.next(sequence, relation.name()));
        uploads.awaitReservations(engine.connection());
        return value;
    }

    @Override
    public synchronized @Nullable DrawnValues drawThrough(@Nullable DrawnValues values) {
        DrawnValues before = attempts;
        attempts = values;
        return before;
    }

    @Override
    public synchronized long current(Relation relation) {
        return read(relation, "currval");
    }

    private long read(Relation relation, String function) {
        UUID id = Sequences.definition(relation).id();
        // DuckDB makes one call for many rows before it makes the next, so each row would get the last row's value.
        if (function.equals(overtaken.get(id))) {
            throw SqlException.unsupported(function + " beside nextval for several rows")
                    .withHint("Call nextval in a subquery, and use its column twice.");
        }
        if (Objects.requireNonNullElse(unread.remove(id), 0) > 1) {
            overtaken.put(id, function);
        }
        return Optional.ofNullable(current.get(id))
                .orElseThrow(() -> undefined("currval of sequence \"%s\"".formatted(relation.name())));
    }

    @Override
    public synchronized long last() {
        return Optional.ofNullable(lastUsed)
                .flatMap(id -> Sequences.of(engine.catalog().last()).withId(id.toString()))
                .map(relation -> read(relation, "lastval"))
                .orElseThrow(() -> undefined("lastval"));
    }

    private static SqlException undefined(String what) {
        return SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE.error(what + " is not yet defined in this session");
    }

    @Override
    public synchronized void set(Relation relation, Position position) {
        Sequence sequence = Sequences.definition(relation);
        boolean isTemporary = relation.origin() == Relation.Origin.TEMPORARY;
        if (!isTemporary) {
            transaction.requireLakeWritable(StatementKind.SETVAL);
        }
        Sequence.Options options = sequence.options();
        if (position.value() < options.minimum() || position.value() > options.maximum()) {
            throw SqlState.NUMERIC_VALUE_OUT_OF_RANGE.error(
                    "setval: value %d is out of bounds for sequence \"%s\" (%d..%d)",
                    position.value(), relation.name(), options.minimum(), options.maximum());
        }
        if (attempts != null) {
            attempts.forget(sequence.series().id());
        }
        if (isTemporary) {
            temporary.put(sequence.series().id(), position);
        } else {
            try {
                counters.set(sequence, position);
            } catch (EngineException e) {
                throw EngineErrors.translate(e);
            }
            uploads.awaitReservations(engine.connection());
        }
        if (position.called()) {
            current.put(sequence.id(), position.value());
            changed = true;
        }
    }

    @Override
    public synchronized Position position(Relation relation) {
        Sequence sequence = Sequences.definition(relation);
        return relation.origin() == Relation.Origin.TEMPORARY
                ? temporary.getOrDefault(
                        sequence.series().id(), new Position(sequence.series().first(), false))
                : EngineErrors.translating(() -> counters.position(sequence));
    }

    /** DISCARD SEQUENCES. */
    public synchronized void discard() {
        current.clear();
        lastUsed = null;
        changed = true;
    }

    /** Gives what currval and lastval go by, for {@link #restore} on another worker. */
    public synchronized void takeIfChanged(Consumer<List<String>> keeper) {
        if (changed) {
            changed = false;
            List<String> fields = new ArrayList<>(List.of(Objects.toString(lastUsed, "")));
            current.forEach((id, value) -> fields.addAll(List.of(id.toString(), value.toString())));
            keeper.accept(fields);
        }
    }

    public synchronized void restore(List<String> fields) {
        lastUsed = fields.getFirst().isEmpty() ? null : UUID.fromString(fields.getFirst());
        for (int i = 1; i < fields.size(); i += 2) {
            current.put(UUID.fromString(fields.get(i)), Long.valueOf(fields.get(i + 1)));
        }
    }
}
