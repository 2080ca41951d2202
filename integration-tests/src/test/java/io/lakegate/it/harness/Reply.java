package io.lakegate.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Objects;

/** A run of messages from the server, usually up to a ReadyForQuery. */
public record Reply(List<Backend> messages) {
    public <T extends Backend> List<T> all(Class<T> type) {
        return messages.stream().filter(type::isInstance).map(type::cast).toList();
    }

    /** The first message of this type, which must be there. */
    public <T extends Backend> T first(Class<T> type) {
        return all(type).stream()
                .findFirst()
                .orElseThrow(() -> new AssertionError("no " + type.getSimpleName() + " in " + this));
    }

    /** This reply, or a failure if it holds an error or the connection was lost. */
    public Reply succeeded() {
        if (!all(Backend.ErrorResponse.class).isEmpty() || messages.contains(Backend.Signal.DISCONNECTED)) {
            throw new AssertionError("the server answered " + this);
        }
        return this;
    }

    public Backend.ErrorResponse error() {
        return first(Backend.ErrorResponse.class);
    }

    public List<Backend.Field> fields() {
        return first(Backend.RowDescription.class).fields();
    }

    /** The rows of a reply that must have succeeded, with null for NULL. */
    public List<List<String>> rows() {
        return succeeded().all(Backend.DataRow.class).stream()
                .map(Backend.DataRow::texts)
                .toList();
    }

    /** The same rows, each as {@code 1|one|NULL}. */
    public List<String> lines() {
        return rows().stream().map(Reply::line).toList();
    }

    /** The first cell of the first row. */
    public String value() {
        return succeeded().first(Backend.DataRow.class).texts().getFirst();
    }

    public List<String> tags() {
        return all(Backend.CommandComplete.class).stream()
                .map(Backend.CommandComplete::tag)
                .toList();
    }

    /** All the CopyData, joined. */
    public String copied() {
        var bytes = new ByteArrayOutputStream();
        all(Backend.CopyData.class).forEach(data -> bytes.writeBytes(data.bytes()));
        return bytes.toString(UTF_8);
    }

    /** I, T or E, from the last ReadyForQuery. */
    public char status() {
        first(Backend.ReadyForQuery.class);
        return all(Backend.ReadyForQuery.class).getLast().status();
    }

    /**
     * A line for each message, holding only what two servers should agree on: no wording of errors, keys or table
     * OIDs. For example {@code [RowDescription n:23, DataRow 1, CommandComplete SELECT 1, ReadyForQuery I]}.
     */
    public List<String> transcript() {
        return messages.stream().map(Transcript::line).toList();
    }

    /** The transcript, with errors in full. */
    @Override
    public String toString() {
        return messages.stream()
                .map(message -> message instanceof Backend.ErrorResponse ? "" + message : Transcript.line(message))
                .collect(joining(", ", "[", "]"));
    }

    static String line(List<String> cells) {
        return cells.stream().map(cell -> Objects.toString(cell, "NULL")).collect(joining("|"));
    }
}
