package io.lakegate.it.fuzz;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.codec.Frame;
import io.lakegate.protocol.codec.FrameDecoder;
import io.lakegate.protocol.codec.StartupDecoder;
import io.lakegate.protocol.message.FrontendMessage;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.DecoderException;

/** The first byte is the size of the pieces in which the rest arrives. It is read as startup packets, and as frames. */
public final class FrameTarget {
    private FrameTarget() {}

    public static void fuzzerTestOneInput(byte[] input) {
        Verdict.on(() -> receive(new EmbeddedChannel(new StartupDecoder()), input));
        Verdict.on(() -> receive(new EmbeddedChannel(new FrameDecoder(1 << 30)), input));
    }

    private static void receive(EmbeddedChannel channel, byte[] input) {
        int piece = input.length == 0 ? 1 : (input[0] & 0xff) + 1;
        try {
            for (int at = 1; at < input.length; at += piece) {
                channel.writeInbound(Unpooled.copiedBuffer(input, at, Math.min(piece, input.length - at)));
                while (channel.readInbound() instanceof Frame frame) {
                    try {
                        FrontendMessage.decode(
                                frame.kind(),
                                frame.content()
                                        .nioBuffer()
                                        .position(Frame.HEADER)
                                        .slice());
                    } finally {
                        frame.release();
                    }
                }
            }
        } catch (DecoderException e) {
            throw e.getCause() instanceof SqlException refusal ? refusal : e;
        } finally {
            channel.releaseInbound();
            channel.close();
        }
    }
}
