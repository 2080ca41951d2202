package io.lakegate.worker.sql.rules;

import io.lakegate.worker.sql.declared.Sequence.Position;
import io.lakegate.worker.sql.schema.Relation;
import org.jspecify.annotations.Nullable;

/** How far sequences have counted, and what they have given this session. No transaction undoes any of it. */
public interface SequenceState {
    void startStatement();

    long next(Relation sequence);

    /** Has {@link #next} go through these from now on, and gives those that it went through before. */
    @Nullable
    DrawnValues drawThrough(@Nullable DrawnValues values);

    long current(Relation sequence);

    long last();

    void set(Relation sequence, Position position);

    Position position(Relation sequence);
}
