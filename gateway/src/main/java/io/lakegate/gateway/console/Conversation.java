package io.lakegate.gateway.console;

import io.lakegate.config.Installation;
import io.lakegate.gateway.operate.Caller;
import io.lakegate.gateway.operate.Listing;
import io.lakegate.gateway.operate.Operations;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.message.BackendMessages;
import io.lakegate.protocol.message.BackendMessages.Signal;
import io.lakegate.protocol.message.FrontendMessage;
import io.lakegate.protocol.message.Severity;
import io.lakegate.protocol.message.TransactionStatus;
import io.lakegate.protocol.value.Format;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The console's side of the protocol, simple and extended. One thread uses it at a time, and may block in it. */
final class Conversation {
    private static final int MAX_NAMES = 100;

    private record Portal(List<Order> orders, List<Format> formats) {
        List<Format> formatsFor(Listing<?> listing) {
            int count = listing.columns().size();
            if (formats.size() > 1 && formats.size() != count) {
                throw new SqlException(
                        SqlState.PROTOCOL_VIOLATION, "bind message has the wrong number of result formats");
            }
            return formats.size() > 1
                    ? formats
                    : Collections.nCopies(count, formats.isEmpty() ? Format.TEXT : formats.getFirst());
        }
    }

    private final Operations operations;
    private final Caller caller;
    private final Map<String, List<Order>> statements = new HashMap<>();
    private final Map<String, Portal> portals = new HashMap<>();
    private boolean skipsToSync;

    Conversation(Operations operations, Caller caller) {
        this.operations = operations;
        this.caller = caller;
    }

    static void greet(WireBuffer out) {
        Map.of(
                        "server_version", "15.0 (Lakegate %s console)".formatted(Installation.LAKEGATE_VERSION),
                        "server_encoding", "UTF8",
                        "client_encoding", "UTF8",
                        "DateStyle", "ISO, MDY",
                        "TimeZone", "UTC",
                        "integer_datetimes", "on",
                        "standard_conforming_strings", "on")
                .forEach((name, value) -> BackendMessages.parameterStatus(out, name, value));
        BackendMessages.backendKeyData(out, 0, 0);
        BackendMessages.readyForQuery(out, TransactionStatus.IDLE);
    }

    void answer(char kind, ByteBuffer body, WireBuffer out) {
        if (skipsToSync && kind != 'S') {
            return;
        }
        try {
            handle(FrontendMessage.decode(kind, body), out);
        } catch (SqlException e) {
            BackendMessages.report(out, Severity.ERROR, e);
            skipsToSync = true;
        }
        if ("QSF".indexOf(kind) >= 0) {
            skipsToSync = false;
            portals.clear();
            BackendMessages.readyForQuery(out, TransactionStatus.IDLE);
        }
    }

    private void handle(FrontendMessage message, WireBuffer out) {
        switch (message) {
            case FrontendMessage.Query query -> run(new Portal(Order.allIn(query.sql()), List.of()), true, out);
            case FrontendMessage.Parse parse -> {
                List<Order> orders = Order.allIn(parse.sql());
                refuseIf(
                        orders.size() > 1 || !parse.parameterOids().isEmpty(),
                        "parameters, or several commands in one");
                keep(statements, parse.name(), orders);
                BackendMessages.signal(out, Signal.PARSE_COMPLETE);
            }
            case FrontendMessage.Bind bind -> {
                refuseIf(!bind.values().isEmpty(), "parameters");
                keep(portals, bind.portal(), new Portal(find(statements, bind.statement()), bind.resultFormats()));
                BackendMessages.signal(out, Signal.BIND_COMPLETE);
            }
            case FrontendMessage.Describe describe -> describe(describe, out);
            case FrontendMessage.Execute execute -> {
                Portal portal = find(portals, execute.portal());
                refuseIf(
                        execute.rowLimit() > 0
                                && portal.orders().stream()
                                        .anyMatch(order -> order.verb().equals("SHOW")),
                        "row limits");
                run(portal, false, out);
            }
            case FrontendMessage.Close close -> {
                (close.target() == FrontendMessage.Target.STATEMENT ? statements : portals).remove(close.name());
                BackendMessages.signal(out, Signal.CLOSE_COMPLETE);
            }
            default -> refuseIf(message instanceof FrontendMessage.FunctionCall, "function calls");
        }
    }

    private void describe(FrontendMessage.Describe describe, WireBuffer out) {
        boolean ofStatement = describe.target() == FrontendMessage.Target.STATEMENT;
        Portal portal =
                ofStatement ? new Portal(find(statements, describe.name()), List.of()) : find(portals, describe.name());
        Optional<Listing<?>> listing =
                portal.orders().stream().findFirst().flatMap(order -> order.listing(operations, caller));
        if (ofStatement) {
            BackendMessages.parameterDescription(out, List.of());
        }
        listing.ifPresentOrElse(
                rows -> BackendMessages.rowDescription(out, rows.columns(), portal.formatsFor(rows)),
                () -> BackendMessages.signal(out, Signal.NO_DATA));
    }

    private void run(Portal portal, boolean describes, WireBuffer out) {
        if (portal.orders().isEmpty()) {
            BackendMessages.signal(out, Signal.EMPTY_QUERY);
        }
        for (Order order : portal.orders()) {
            order.carryOut(operations, caller);
            order.listing(operations, caller).ifPresent(listing -> {
                List<Format> formats = portal.formatsFor(listing);
                if (describes) {
                    BackendMessages.rowDescription(out, listing.columns(), formats);
                }
                listing.rows().forEach(row -> dataRow(row, formats, out));
            });
            BackendMessages.commandComplete(out, order.verb());
        }
    }

    private static void dataRow(List<@Nullable Object> cells, List<Format> formats, WireBuffer out) {
        int message = out.beginMessage('D');
        out.putShort(cells.size());
        for (int i = 0; i < cells.size(); i++) {
            Object cell = cells.get(i);
            boolean binary = formats.get(i) == Format.BINARY;
            switch (cell) {
                case null -> out.putInt(-1);
                case Boolean flag -> out.putInt(1).putByte((binary ? "\0\1" : "ft").charAt(flag ? 1 : 0));
                case Double real when binary -> out.putInt(8).putLong(Double.doubleToLongBits(real));
                case Number count when binary -> out.putInt(8).putLong(count.longValue());
                default -> {
                    byte[] text = cell.toString().getBytes(StandardCharsets.UTF_8);
                    out.putInt(text.length).putBytes(text);
                }
            }
        }
        out.endMessage(message);
    }

    private static <T> void keep(Map<String, T> names, String name, T value) {
        refuseIf(
                names.size() >= MAX_NAMES && !names.containsKey(name),
                "more than " + MAX_NAMES + " statements or portals");
        names.put(name, value);
    }

    private static <T> T find(Map<String, T> names, String name) {
        return Optional.ofNullable(names.get(name))
                .orElseThrow(() -> new SqlException(
                        SqlState.INVALID_SQL_STATEMENT_NAME,
                        "statement or portal \"%s\" does not exist".formatted(name)));
    }

    private static void refuseIf(boolean condition, String what) {
        if (condition) {
            throw new SqlException(SqlState.FEATURE_NOT_SUPPORTED, "the admin console does not take " + what);
        }
    }
}
