package io.lakegate.worker.lake;

import java.io.IOException;

/** A look at a Delta table's transaction log. It is equal to an earlier one until a file comes or goes. */
sealed interface DeltaLog permits LocalDeltaLog, StoredDeltaLog {
    String FOLDER = "_delta_log";

    /** The table's folder, as ATTACH must be given it. */
    String location();

    /** The same folder as a plain path, with a final slash. */
    String folder();

    /** The oldest commit and its time. They stay the same as a table grows, and differ once it is made anew. */
    String origin() throws IOException;
}
