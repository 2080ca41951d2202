package io.lakegate.protocol.link;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.WireReader;
import java.time.Duration;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class ControlMessagesTest {
    private static final LakePlan PLAN = new LakePlan(
            "t",
            "é",
            "sqlite",
            new LakePlan.Setup(
                    List.of("A=hunter2"),
                    List.of("/stored"),
                    List.of("a", "b"),
                    List.of("SET"),
                    List.of("hunter2"),
                    "jdbc:hunter2"),
            "/data/",
            "/delta",
            true,
            List.of(new LakePlan.Place("s3://b/", true), new LakePlan.Place("/in/", false)),
            "/scratch",
            new LakePlan.Copies("/copies", 9),
            new LakePlan.Limits(1L << 40, 5, 7, 3),
            true,
            false,
            new UpkeepPlan(
                    "meta",
                    Duration.ofDays(7),
                    true,
                    "/marker",
                    new UpkeepPlan.Owner("sales", "/data/", "a file", List.of("here", "there"))));

    private static <T> T sent(Consumer<WireBuffer> write, BiFunction<Character, WireReader, T> read) {
        WireBuffer out = new WireBuffer();
        write.accept(out);
        WireReader in = new WireReader(out.view());
        char kind = (char) in.readByte();
        assertThat(in.readInt()).isEqualTo(out.size() - 1);
        T message = read.apply(kind, in);
        in.expectEnd();
        return message;
    }

    @Test
    void everyRequestArrivesAsItWasSent() {
        assertThat(List.of(
                        new ControlRequest.Open(PLAN),
                        new ControlRequest.Open(new LakePlan(
                                "t",
                                "t",
                                "postgres",
                                PLAN.setup(),
                                "/",
                                null,
                                false,
                                List.of(),
                                "/s",
                                PLAN.copies(),
                                PLAN.limits(),
                                false,
                                true,
                                new UpkeepPlan(
                                        "main",
                                        null,
                                        false,
                                        null,
                                        new UpkeepPlan.Owner("sales", "/data/", "a file", List.of("here", "there"))))),
                        new ControlRequest.ReadVersion("/file"),
                        new ControlRequest.Attach("ATTACH", true, "/socket"),
                        new ControlRequest.Ping(),
                        new ControlRequest.Cancel(1),
                        new ControlRequest.Terminate(2),
                        new ControlRequest.Stop()))
                .allSatisfy(request ->
                        assertThat(sent(request::write, ControlRequest::read)).isEqualTo(request));
    }

    @Test
    void everyReplyArrivesAsItWasSent() {
        assertThat(List.of(new ControlReply.Done(), new ControlReply.Version("1.0"), new ControlReply.Failed("why")))
                .allSatisfy(reply ->
                        assertThat(sent(reply::write, ControlReply::read)).isEqualTo(reply));
    }

    @Test
    void planDoesNotPrintItsSecrets() {
        assertThat(new ControlRequest.Open(PLAN).toString()).doesNotContain("hunter2");
    }
}
