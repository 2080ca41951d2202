package io.lakegate.protocol.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.WireBuffer;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FrameDecoderTest {
    @Test
    void framesAreTheSameWhereverTheInputIsCut() {
        WireBuffer stream = new WireBuffer();
        Streams.frame(stream, 'Q', "SELECT 1\0");
        Streams.frame(stream, 'S', "");
        Streams.frame(stream, 'd', "abc");

        for (ByteBuf[] pieces : Streams.cuts(stream)) {
            assertThat(Streams.decode(new EmbeddedChannel(new FrameDecoder(13)), pieces))
                    .map(Frame.class::cast)
                    .map(frame -> frame.kind() + ":" + frame.body().remaining())
                    .containsExactly("Q:9", "S:0", "d:3");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {Integer.MIN_VALUE, -1, 0, 3, 101, Integer.MAX_VALUE})
    void badLengthIsRefusedFromTheHeaderAloneAndEndsTheStream(int length) {
        EmbeddedChannel channel = new EmbeddedChannel(new FrameDecoder(100));
        WireBuffer good = new WireBuffer();
        Streams.frame(good, 'S', "");

        assertThatThrownBy(() ->
                        channel.writeInbound(Unpooled.buffer().writeByte('Q').writeInt(length)))
                .cause()
                .isInstanceOf(SqlException.class)
                .hasMessageContaining("length " + length);
        assertThat(Streams.decode(channel, Streams.bytes(good))).isEmpty();
    }

    @Test
    void longMessageArrivesIntact() {
        byte[] body = new byte[20 << 20];
        new Random(1).nextBytes(body);
        ByteBuf whole =
                Unpooled.buffer().writeByte('d').writeInt(body.length + 4).writeBytes(body);
        EmbeddedChannel channel = new EmbeddedChannel(new FrameDecoder(64 << 20));

        for (int at = 0; at < whole.writerIndex(); at += 65_536) {
            channel.writeInbound(whole.copy(at, Math.min(65_536, whole.writerIndex() - at)));
        }

        Frame frame = channel.readInbound();
        assertThat(ByteBufUtil.equals(frame.content(), whole)).isTrue();
        frame.release();
    }
}
