package io.lakegate.config;

import java.math.BigInteger;
import java.net.InetAddress;

/** The addresses that share their first {@code bits} with this one. */
public record Network(InetAddress address, int bits) {
    /** Reads 10.0.0.5, 10.0.0.0/8 or fd00::/8. A host name is refused, since whoever answers for it could change it. */
    public static Network parse(String text) {
        String[] parts = text.split("/", 2);
        try {
            InetAddress address = InetAddress.ofLiteral(parts[0]);
            int width = width(address);
            int bits = parts.length == 1 ? width : Integer.parseInt(parts[1]);
            // Java would read "10.1" as 10.0.0.1.
            boolean isWhole = parts[0].contains(":") || parts[0].equals(address.getHostAddress());
            if (isWhole && bits >= 0 && bits <= width) {
                return new Network(address, bits);
            }
        } catch (IllegalArgumentException _) {
            // Reported below.
        }
        throw new ConfigException("\"%s\" is not an address or a network, such as 10.0.0.0/24".formatted(text));
    }

    public boolean contains(InetAddress other) {
        return width(other) == width(address) && prefix(other).equals(prefix(address));
    }

    private BigInteger prefix(InetAddress of) {
        return new BigInteger(1, of.getAddress()).shiftRight(width(of) - bits);
    }

    private static int width(InetAddress of) {
        return of.getAddress().length * Byte.SIZE;
    }

    @Override
    public String toString() {
        return address.getHostAddress() + "/" + bits;
    }

    public static boolean isLoopback(String host) {
        try {
            return InetAddress.ofLiteral(host).isLoopbackAddress();
        } catch (IllegalArgumentException notAnAddress) {
            return host.equalsIgnoreCase("localhost");
        }
    }
}
