package io.lakegate.it.concurrency;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Reply;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * How a step ended.
 *
 * @param answer each statement's rows and command tag, or its SQLSTATE
 * @param until the index of the step that ended its wait, or {@link #NO_WAIT}
 * @param message an error's wording, which is shown but not compared
 */
record Outcome(String answer, int until, String message) {
    static final int NO_WAIT = -1;
    static final Outcome NOT_RUN = of("(not run)");

    static Outcome of(String answer) {
        return new Outcome(answer, NO_WAIT, "");
    }

    static Outcome of(Reply reply, boolean ordered) {
        List<String> parts = new ArrayList<>();
        List<String> rows = new ArrayList<>();
        String message = "";
        for (Backend next : reply.messages()) {
            switch (next) {
                case Backend.DataRow _ -> rows.addAll(new Reply(List.of(next)).lines());
                case Backend.CommandComplete(String tag) -> {
                    if (!ordered) {
                        Collections.sort(rows);
                    }
                    parts.add(rows.isEmpty() ? tag : tag + " " + rows);
                    rows.clear();
                }
                case Backend.ErrorResponse error -> {
                    parts.add("ERROR " + error.sqlState());
                    message = error.message();
                }
                case Backend.Signal.DISCONNECTED -> parts.add("(disconnected)");
                default -> {}
            }
        }
        return new Outcome(String.join("; ", parts), NO_WAIT, message);
    }

    Outcome waitedUntil(int step) {
        return new Outcome(answer, step, message);
    }

    boolean waited() {
        return until != NO_WAIT;
    }

    /** The SQLSTATE, or empty. */
    String error() {
        return message.isEmpty()
                ? ""
                : answer.substring(answer.lastIndexOf("ERROR ") + 6).substring(0, 5);
    }

    boolean agreesWith(Outcome other) {
        return answer.equals(other.answer) && until == other.until;
    }

    @Override
    public String toString() {
        return (waited() ? "waits until step " + (until + 1) + ", then " : "") + answer;
    }
}
