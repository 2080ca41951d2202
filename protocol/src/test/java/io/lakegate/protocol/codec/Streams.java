package io.lakegate.protocol.codec;

import io.lakegate.protocol.WireBuffer;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Input for decoders, in the pieces that a network might deliver. */
final class Streams {
    private Streams() {}

    static ByteBuf bytes(WireBuffer source) {
        return Unpooled.copiedBuffer(source.array(), 0, source.size());
    }

    static void frame(WireBuffer out, char kind, String body) {
        int start = out.beginMessage(kind);
        out.putText(body).endMessage(start);
    }

    /** The stream cut in two at every position, and once into single bytes. */
    static List<ByteBuf[]> cuts(WireBuffer source) {
        byte[] all = source.array();
        List<ByteBuf[]> cuts = new ArrayList<>();
        for (int at = 1; at < source.size(); at++) {
            cuts.add(
                    new ByteBuf[] {Unpooled.copiedBuffer(all, 0, at), Unpooled.copiedBuffer(all, at, source.size() - at)
                    });
        }
        cuts.add(IntStream.range(0, source.size())
                .mapToObj(at -> Unpooled.copiedBuffer(all, at, 1))
                .toArray(ByteBuf[]::new));
        return cuts;
    }

    static List<Object> decode(EmbeddedChannel channel, ByteBuf... pieces) {
        channel.writeInbound((Object[]) pieces);
        return List.copyOf(channel.inboundMessages());
    }
}
