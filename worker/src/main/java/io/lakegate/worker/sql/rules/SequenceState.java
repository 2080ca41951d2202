package io.lakegate.worker.sql.rules;

import io.lakegate.worker.sql.declared.Sequence.Position;
import io.lakegate.worker.sql.schema.Relation;

/** How far sequences have counted, and what they have given this session. No transaction undoes any of it. */
public interface SequenceState {
    long next(Relation sequence);

    long current(Relation sequence);

    long last();

    void set(Relation sequence, Position position);

    Position position(Relation sequence);
}
