package io.lakegate.protocol.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.link.SessionEvent;
import io.lakegate.protocol.message.TransactionStatus;
import io.netty.buffer.ByteBuf;
import io.netty.channel.embedded.EmbeddedChannel;
import org.junit.jupiter.api.Test;

class EnvelopeDecoderTest {
    private final WireBuffer stream = new WireBuffer();

    @Test
    void outputAndEventsAreTheSameWhereverTheInputIsCut() {
        SessionEvent finished = new SessionEvent.Finished("00000", 2, 3, "SELECT 1");
        SessionEvent ready = new SessionEvent.Ready(TransactionStatus.FAILED, 7);
        Streams.frame(stream, SessionEvent.OUTPUT, "first");
        finished.write(stream);
        Streams.frame(stream, SessionEvent.OUTPUT, "");
        Streams.frame(stream, SessionEvent.OUTPUT, "second");
        ready.write(stream);
        new SessionEvent.Ended().write(stream);

        for (ByteBuf[] pieces : Streams.cuts(stream)) {
            EmbeddedChannel channel = new EmbeddedChannel(new EnvelopeDecoder());
            String seen = Streams.decode(channel, pieces).stream()
                    .map(item -> item instanceof ByteBuf output ? output.toString(UTF_8) : item.toString())
                    .collect(joining());
            channel.finishAndReleaseAll();

            assertThat(seen).isEqualTo("first" + finished + "second" + ready + new SessionEvent.Ended());
            assertThat(pieces).allMatch(piece -> piece.refCnt() == 0);
        }
    }

    @Test
    void outputSharesTheMemoryThatWasRead() {
        Streams.frame(stream, SessionEvent.OUTPUT, "rows");
        ByteBuf read = Streams.bytes(stream);
        EmbeddedChannel channel = new EmbeddedChannel(new EnvelopeDecoder());

        channel.writeInbound(read);

        assertThat(channel.<ByteBuf>readInbound().unwrap()).isSameAs(read);
    }

    @Test
    void envelopeCutShortIsNeverPassedOn() {
        Streams.frame(stream, SessionEvent.OUTPUT, "half a row");
        stream.resize(stream.size() - 1);
        ByteBuf read = Streams.bytes(stream);
        EmbeddedChannel channel = new EmbeddedChannel(new EnvelopeDecoder());

        channel.writeInbound(read);

        assertThat(channel.finish()).isFalse();
        assertThat(read.refCnt()).isZero();
    }
}
