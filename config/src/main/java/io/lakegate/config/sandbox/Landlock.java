package io.lakegate.config.sandbox;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;

/** Linux's Landlock, with which a process gives up rights for good. Each version of its ABI governs more. */
public final class Landlock {
    public static final int TCP_ABI = 4;
    public static final int SIGNAL_ABI = 6;
    public static final int ALL_THREADS_ABI = 8;
    public static final int UNIX_SOCKET_ABI = 9;
    public static final int UDP_ABI = 10;

    /** Makes a process behave as on an older kernel. */
    private static final String HIGHEST_ABI_PROPERTY = "lakegate.landlock.abi";

    private static final long CREATE_RULESET = 444;
    private static final long ADD_RULE = 445;
    private static final long RESTRICT_SELF = 446;
    private static final long ASK_VERSION = 1;
    private static final long PATH_RULE = 1;
    private static final long PORT_RULE = 2;
    private static final long ALL_THREADS = 1 << 3;
    private static final long SET_NO_NEW_PRIVILEGES = 38;
    private static final long OPEN_PATH_ONLY = 0x200000;

    private static final long EXECUTE = 1;
    private static final long WRITE_FILE = 1 << 1;
    private static final long READ_FILE = 1 << 2;
    private static final long READ_DIR = 1 << 3;
    private static final long REMOVE_DIR = 1 << 4;
    private static final long REMOVE_FILE = 1 << 5;
    private static final long MAKE_DIR = 1 << 7;
    private static final long MAKE_FILE = 1 << 8;
    private static final long MAKE_SOCKET = 1 << 9;
    private static final long REFER = 1 << 13;
    private static final long TRUNCATE = 1 << 14;
    private static final long DEVICE_IOCTL = 1 << 15;
    private static final long CONNECT_UNIX = 1 << 16;
    private static final long FIRST_VERSION_RIGHTS = REFER - 1;
    private static final long RIGHTS_OF_A_FILE = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE | CONNECT_UNIX;

    private static final long BIND_TCP = 1;
    private static final long CONNECT_TCP = 1 << 1;
    private static final long SEND_UDP = 1 << 3;
    private static final long ABSTRACT_SOCKETS_AND_SIGNALS = 0b11;

    private final int abi;

    private Landlock(int abi) {
        this.abi = abi;
    }

    public static Landlock ofThisKernel() {
        if (!System.getProperty("os.name").equals("Linux")) {
            return new Landlock(0);
        }
        try {
            int offered = Libc.call("syscall", CREATE_RULESET, 0, 0, ASK_VERSION);
            return new Landlock(Math.min(offered, Integer.getInteger(HIGHEST_ABI_PROPERTY, offered)));
        } catch (IOException absentOrForbidden) {
            return new Landlock(0);
        }
    }

    /** Zero where there is no Landlock. */
    public int abi() {
        return abi;
    }

    /** Whether a process must start again to have all its threads restricted. */
    public boolean restrictsOneThread() {
        return abi > 0 && abi < ALL_THREADS_ABI;
    }

    /**
     * Holds this process to the reach. A path that does not exist gives no right.
     *
     * @return false if the kernel could restrict only the calling thread
     */
    public boolean restrict(Reach reach) throws IOException {
        long files = FIRST_VERSION_RIGHTS
                | since(2, REFER)
                | since(3, TRUNCATE)
                | since(5, DEVICE_IOCTL)
                | since(UNIX_SOCKET_ABI, CONNECT_UNIX);
        long outgoing = reach.hasAnyPort() ? 0 : since(TCP_ABI, CONNECT_TCP) | since(UDP_ABI, SEND_UDP);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment governed = arena.allocateFrom(
                    JAVA_LONG,
                    files,
                    outgoing | since(TCP_ABI, BIND_TCP),
                    since(SIGNAL_ABI, ABSTRACT_SOCKETS_AND_SIGNALS));
            int rules = Libc.call("syscall", CREATE_RULESET, governed.address(), governed.byteSize());
            for (Reach.Grant grant : reach.grants()) {
                if (Files.exists(grant.path())) {
                    allow(arena, rules, grant.path(), rights(grant.access()) & files);
                }
            }
            for (int port : outgoing == 0 ? List.<Integer>of() : reach.ports()) {
                MemorySegment rule = arena.allocateFrom(JAVA_LONG, outgoing, port);
                Libc.call("syscall", ADD_RULE, rules, PORT_RULE, rule.address());
            }
            Libc.call("prctl", SET_NO_NEW_PRIVILEGES, 1);
            Libc.call("syscall", RESTRICT_SELF, rules, since(ALL_THREADS_ABI, ALL_THREADS));
            Libc.call("close", rules);
        }
        return abi >= ALL_THREADS_ABI;
    }

    /** Replaces this process by the command, which has the calling thread's limits in all of its threads. */
    public static void execute(List<String> command) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            LongStream texts =
                    command.stream().mapToLong(word -> arena.allocateFrom(word).address());
            long[] words = LongStream.concat(texts, LongStream.of(0)).toArray();
            Libc.call("execv", words[0], arena.allocateFrom(JAVA_LONG, words).address());
        }
    }

    private long since(int version, long flags) {
        return abi >= version ? flags : 0;
    }

    private static long rights(Reach.Access access) {
        return switch (access) {
            case READ -> READ_FILE | READ_DIR | EXECUTE;
            case WRITE ->
                READ_FILE | READ_DIR | WRITE_FILE | TRUNCATE | MAKE_FILE | MAKE_DIR | REMOVE_FILE | REMOVE_DIR | REFER;
            case SOCKETS -> READ_DIR | MAKE_SOCKET | REMOVE_FILE | CONNECT_UNIX;
            case CONNECT -> CONNECT_UNIX;
        };
    }

    private static void allow(Arena arena, int rules, Path path, long rights) throws IOException {
        long applicable = Files.isDirectory(path) ? rights : rights & RIGHTS_OF_A_FILE;
        if (applicable == 0) {
            return;
        }
        try {
            int file = Libc.call("open", arena.allocateFrom(path.toString()).address(), OPEN_PATH_ONLY);
            // The kernel reads a 32-bit descriptor, which on a little-endian processor is the first half of the long.
            MemorySegment rule = arena.allocateFrom(JAVA_LONG, applicable, file);
            Libc.call("syscall", ADD_RULE, rules, PATH_RULE, rule.address());
            // A rule is tied to an inode, and /proc makes a new one for a path that nobody holds open.
            if (!path.startsWith("/proc")) {
                Libc.call("close", file);
            }
        } catch (IOException e) {
            throw new IOException("cannot make a Landlock rule for %s: %s".formatted(path, e.getMessage()), e);
        }
    }
}
