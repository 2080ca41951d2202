package io.lakegate.protocol.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.message.StartupMessage;
import io.netty.buffer.ByteBuf;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StartupDecoderTest {
    @Test
    void messagesAreTheSameWhereverTheInputIsCut() {
        WireBuffer stream = packet(new WireBuffer(), StartupMessage.GSS_CODE, "");
        packet(stream, StartupMessage.CANCEL_CODE, "\0\0\0\1\0\0\0\2");
        packet(stream, StartupMessage.PROTOCOL_3_0 + 2, "user\0ann\0_pq_.x\0on\0options\0\0\0");

        for (ByteBuf[] pieces : Streams.cuts(stream)) {
            assertThat(Streams.decode(new EmbeddedChannel(new StartupDecoder()), pieces))
                    .containsExactly(
                            new StartupMessage.GssRequest(),
                            new StartupMessage.CancelRequest(1, 2),
                            new StartupMessage.Startup(2, Map.of("user", "ann", "options", ""), List.of("_pq_.x")));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 0, 7, 10_001, 0x47455420})
    void badLengthIsRefusedFromItsFourBytes(int length) {
        assertRefused(new WireBuffer().putInt(length), "invalid length of startup packet");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "user\0ann\0", "user\0ann\0x", "\0user\0ann\0\0"})
    void packetMustEndAtItsTerminator(String parameters) {
        assertRefused(packet(new WireBuffer(), StartupMessage.PROTOCOL_3_0, parameters), "expected terminator");
    }

    @Test
    void otherMajorVersionIsRefused() {
        assertRefused(packet(new WireBuffer(), 4 << 16, "\0"), "unsupported frontend protocol 4.0");
    }

    @Test
    void plainTextBehindATlsRequestIsRefused() {
        assertRefused(packet(new WireBuffer(), StartupMessage.TLS_CODE, "").putByte(0), "unencrypted data");
    }

    private static WireBuffer packet(WireBuffer out, int code, String rest) {
        return out.putInt(8 + rest.length()).putInt(code).putText(rest);
    }

    private static void assertRefused(WireBuffer stream, String reason) {
        EmbeddedChannel channel = new EmbeddedChannel(new StartupDecoder());
        assertThatThrownBy(() -> channel.writeInbound(Streams.bytes(stream)))
                .cause()
                .isInstanceOf(SqlException.class)
                .hasMessageContaining(reason);
        assertThat(channel.finish()).isFalse();
    }
}
