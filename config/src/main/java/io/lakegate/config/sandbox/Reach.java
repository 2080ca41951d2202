package io.lakegate.config.sandbox;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;

/** The files and ports that one process may use. None of it is secret, so it travels as arguments. */
public final class Reach {
    private static final String PORT = "port=";
    private static final String ANY_PORT = PORT + "any";

    public enum Access {
        /** Reading, listing and running. */
        READ,
        /** Reading and changing files and folders, but not running them or making links. */
        WRITE,
        /** Making Unix sockets, and connecting to them. */
        SOCKETS,
        /** Connecting to Unix sockets. */
        CONNECT
    }

    /** A file, or a folder with all that is below it. */
    public record Grant(Access access, Path path) {}

    private final Set<Grant> grants = new LinkedHashSet<>();
    private final Set<Integer> ports = new TreeSet<>();
    private boolean anyPort;

    public static Reach parse(List<String> arguments) {
        Reach reach = new Reach();
        for (String argument : arguments) {
            String[] sides = argument.split("=", 2);
            if (argument.equals(ANY_PORT)) {
                reach.allowAnyPort();
            } else if (argument.startsWith(PORT)) {
                reach.allowPort(Integer.parseInt(sides[1]));
            } else {
                reach.allow(Access.valueOf(sides[0].toUpperCase(Locale.ROOT)), Path.of(sides[1]));
            }
        }
        return reach;
    }

    public List<String> arguments() {
        List<String> arguments = new ArrayList<>();
        grants.forEach(grant -> arguments.add(grant.access().name().toLowerCase(Locale.ROOT) + "=" + grant.path()));
        ports.forEach(port -> arguments.add(PORT + port));
        if (anyPort) {
            arguments.add(ANY_PORT);
        }
        return arguments;
    }

    public void allow(Access access, Path path) {
        grants.add(new Grant(access, path.toAbsolutePath()));
    }

    public void allowPort(int port) {
        ports.add(port);
    }

    public void allowAnyPort() {
        anyPort = true;
    }

    public List<Grant> grants() {
        return List.copyOf(grants);
    }

    public List<Integer> ports() {
        return List.copyOf(ports);
    }

    public boolean hasAnyPort() {
        return anyPort;
    }
}
