package io.lakegate.protocol.link;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.WireReader;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a gateway asks on a worker's control socket. The gateway listens, and the worker exits when the socket closes.
 *
 * <p>Cancel, Terminate, Report, Answer, Accounts and Stop may come at any time. Each of the others gets one
 * {@link ControlReply}, and the next is not sent before it.
 */
public sealed interface ControlRequest {
    /** Starts DuckDB. It comes first, and once. */
    record Open(LakePlan plan) implements ControlRequest {}

    /** Reads the lake's version from a catalog file, and changes nothing. */
    record ReadVersion(String catalogFile) implements ControlRequest {}

    /** Attaches the lake with this statement, locks DuckDB, and listens for sessions. */
    record Attach(String statement, boolean isNewLake, String sessionSocket) implements ControlRequest {}

    /** Asks whether DuckDB still runs queries. */
    record Ping() implements ControlRequest {}

    /** Asks for a {@link ControlReply.Status}. */
    record Report() implements ControlRequest {}

    /** To the {@link ControlReply.Question} with this id. */
    record Answer(int id, List<List<String>> rows) implements ControlRequest {}

    /** The users of the configuration file that have a role in the worker's tenant. They replace the last ones. */
    record Accounts(List<Account> all) implements ControlRequest {}

    /** @param statementMillis how long a statement of the user's may take; zero is no limit */
    record Account(String name, String role, long statementMillis) {}

    record Cancel(int pid) implements ControlRequest {}

    record Terminate(int pid) implements ControlRequest {}

    /** Ends the sessions, closes the lake and exits. */
    record Stop() implements ControlRequest {}

    default void write(WireBuffer out) {
        int frame = out.beginMessage(kind());
        switch (this) {
            case Open open -> open.plan().write(out);
            case ReadVersion read -> out.putCString(read.catalogFile());
            case Attach attach ->
                out.putCString(attach.statement())
                        .putByte(attach.isNewLake() ? 1 : 0)
                        .putCString(attach.sessionSocket());
            case Cancel cancel -> out.putInt(cancel.pid());
            case Terminate terminate -> out.putInt(terminate.pid());
            case Answer answer -> {
                out.putInt(answer.id()).putInt(answer.rows().size());
                for (List<String> row : answer.rows()) {
                    out.putInt(row.size());
                    row.forEach(out::putCString);
                }
            }
            case Accounts accounts -> {
                out.putInt(accounts.all().size());
                accounts.all()
                        .forEach(one -> out.putCString(one.name())
                                .putCString(one.role())
                                .putLong(one.statementMillis()));
            }
            case Ping _, Report _, Stop _ -> {}
        }
        out.endMessage(frame);
    }

    private char kind() {
        return switch (this) {
            case Open _ -> 'O';
            case ReadVersion _ -> 'V';
            case Attach _ -> 'A';
            case Ping _ -> 'P';
            case Cancel _ -> 'C';
            case Terminate _ -> 'T';
            case Stop _ -> 'S';
            case Report _ -> 'R';
            case Answer _ -> 'N';
            case Accounts _ -> 'U';
        };
    }

    static ControlRequest read(char kind, WireReader in) {
        return switch (kind) {
            case 'O' -> new Open(LakePlan.read(in));
            case 'V' -> new ReadVersion(in.readCString());
            case 'A' -> new Attach(in.readCString(), in.readByte() != 0, in.readCString());
            case 'P' -> new Ping();
            case 'C' -> new Cancel(in.readInt());
            case 'T' -> new Terminate(in.readInt());
            case 'S' -> new Stop();
            case 'R' -> new Report();
            case 'U' ->
                new Accounts(Stream.generate(() -> new Account(in.readCString(), in.readCString(), in.readLong()))
                        .limit(in.readInt())
                        .toList());
            case 'N' ->
                new Answer(
                        in.readInt(),
                        Stream.generate(() -> Stream.generate(in::readCString)
                                        .limit(in.readInt())
                                        .toList())
                                .limit(in.readInt())
                                .toList());
            default -> throw new IllegalArgumentException("no control request of kind " + (int) kind);
        };
    }
}
