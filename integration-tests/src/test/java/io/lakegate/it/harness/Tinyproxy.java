package io.lakegate.it.harness;

import java.util.function.Supplier;

/** The run's HTTP proxy. It wants a login. */
public final class Tinyproxy {
    public static final String PASSWORD = "proxy-password";

    private static Tinyproxy shared;

    private final int port = Scratch.port();
    private final Supplier<String> log = Servers.proxy("""
            Listen 127.0.0.1
            Port %d
            BasicAuth lakegate %s
            LogLevel Connect
            """.formatted(port, PASSWORD), port, "tinyproxy", "-d", "-c");

    private Tinyproxy() {}

    public static synchronized Tinyproxy shared() {
        if (shared == null) {
            shared = new Tinyproxy();
        }
        return shared;
    }

    /** With the login in it. */
    public String url() {
        return "http://lakegate:%s@127.0.0.1:%d".formatted(PASSWORD, port);
    }

    /** It has a line for each request, with the method and the URL. */
    public String log() {
        return log.get();
    }
}
