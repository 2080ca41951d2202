package io.lakegate.worker.engine;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.lakegate.protocol.SqlState;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Refuses DuckDB a large allocation that would take the process past a ceiling. DuckDB's own limit does not count the
 * strings and lists that functions build. Its statement then fails as on a machine that has no more memory.
 *
 * <p>Memory comes from {@code mmap}, through DuckDB's own jemalloc, or from C++'s {@code operator new}.
 */
public final class AllocationHooks {
    private static final int SMALLEST_CHECKED = 1 << 20;

    /** Requests below this size may go further, so that others can still work beside a statement that is refused. */
    private static final long LARGE = 32L << 20;

    private static final long FURTHER = 512L << 20;
    private static final long PAGE = 4096;
    private static final long MAP_FAILED = -1;

    /** No allocator can give this much. */
    private static final long IMPOSSIBLE = Long.MAX_VALUE;

    private static final List<Class<?>> RUN_STATEMENTS =
            List.of(Connection.class, Prepared.class, Pending.class, Result.class);

    // From sys/mman.h.
    private static final int READ_WRITE = 3;
    private static final int READ_EXECUTE = 5;
    private static final int PRIVATE_ANONYMOUS = 0x22;

    private static volatile @Nullable AllocationHooks installed;

    private final RandomAccessFile sizes = new RandomAccessFile("/proc/self/statm", "r");
    private final byte[] line = new byte[128];
    private final CFunction map = CFunction.system("mmap");
    private final long largest;
    private final long ceiling;

    private AllocationHooks(long largest, long ceiling) throws IOException {
        this.largest = largest;
        this.ceiling = ceiling;
    }

    /** Once in a process, after DuckDB has been opened. It does nothing but on Linux for x86-64. */
    public static void install(long largest, long ceiling) throws IOException {
        if (DuckLakeHooks.isSupported() && System.getProperty("os.arch").equals("amd64")) {
            AllocationHooks hooks = new AllocationHooks(largest, ceiling);
            hooks.redirect(LibraryFile.unpacked());
            installed = hooks;
        }
    }

    /** For Java code that is about to allocate through a function that cannot be refused. */
    static void requireRoom(long size) {
        AllocationHooks hooks = installed;
        if (hooks != null && !hooks.hasRoom(Math.max(size, LARGE))) {
            throw SqlState.OUT_OF_MEMORY.error("out of memory");
        }
    }

    private void redirect(Path library) {
        FunctionDescriptor ofSize = FunctionDescriptor.of(JAVA_LONG, JAVA_LONG);
        MemorySegment check = CFunction.upcall(MethodHandles.lookup(), this, "sizeToAsk", ofSize);
        for (String operator : List.of("_Znwm", "_Znam")) {
            LinkedCall call = LinkedCall.of(library, operator);
            call.redirect(checking(check, call.original()));
        }
        FunctionDescriptor ofMap = ofSize.appendArgumentLayouts(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG);
        LinkedCall.of(library, "mmap").redirect(CFunction.upcall(MethodHandles.lookup(), this, "map", ofMap));
        LinkedCall.of(library, "sbrk").redirect(CFunction.upcall(MethodHandles.lookup(), this, "moveBreak", ofSize));
    }

    /**
     * An {@code operator new} that has a large size changed by the check first. It cannot be a Java method: it is called
     * too often, and its exception must not pass through Java's frames.
     */
    private MemorySegment checking(MemorySegment check, MemorySegment original) {
        HexFormat hex = HexFormat.of();
        ByteBuffer code = ByteBuffer.allocate(64).order(ByteOrder.LITTLE_ENDIAN);
        code.put(hex.parseHex("4881ff")).putInt(SMALLEST_CHECKED); // cmp rdi, SMALLEST_CHECKED
        code.put(hex.parseHex("7211")); // jb to the last two instructions
        code.put(hex.parseHex("57")); // push rdi, which aligns the stack
        code.put(hex.parseHex("48b8")).putLong(check.address()); // mov rax, check
        code.put(hex.parseHex("ffd0")); // call rax
        code.put(hex.parseHex("5f")); // pop rdi
        code.put(hex.parseHex("4889c7")); // mov rdi, rax
        code.put(hex.parseHex("48b8")).putLong(original.address()); // mov rax, original
        code.put(hex.parseHex("ffe0")); // jmp rax
        long page = map.call(0, PAGE, READ_WRITE, PRIVATE_ANONYMOUS, -1, 0);
        if (page != MAP_FAILED) {
            Memory.ALL.asSlice(page, PAGE).copyFrom(MemorySegment.ofArray(code.array()));
        }
        if (page == MAP_FAILED || (int) CFunction.system("mprotect").call(page, PAGE, READ_EXECUTE) != 0) {
            throw new IllegalStateException("the system refuses a page for code");
        }
        return MemorySegment.ofAddress(page);
    }

    long sizeToAsk(long size) {
        return admits(size) ? size : IMPOSSIBLE;
    }

    /** A call that names an address changes memory that has been mapped before. */
    long map(long address, long size, long protection, long flags, long file, long offset) {
        return address != 0 || size < SMALLEST_CHECKED || admits(size)
                ? map.call(address, size, protection, flags, file, offset)
                : MAP_FAILED;
    }

    /** jemalloc tries this when it has been refused a mapping. */
    long moveBreak(long unused) {
        return MAP_FAILED;
    }

    /** Nothing may be thrown from here: it would end the process. */
    private boolean admits(long size) {
        try {
            return hasRoom(size) || !isInStatement();
        } catch (RuntimeException | VirtualMachineError e) {
            return true;
        }
    }

    private boolean hasRoom(long size) {
        try {
            return size <= largest && resident() + size <= ceiling + (size < LARGE ? FURTHER : 0);
        } catch (IOException e) {
            return true;
        }
    }

    /** Of the C API, only the functions that plan and run statements catch the exception that a refusal causes. */
    private static boolean isInStatement() {
        Predicate<Class<?>> isCaller = type -> type.getPackageName().equals(AllocationHooks.class.getPackageName())
                && type != AllocationHooks.class
                && type != CFunction.class;
        return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                .walk(frames -> frames.filter(frame -> isCaller.test(frame.getDeclaringClass()))
                        .findFirst())
                .map(caller -> RUN_STATEMENTS.contains(caller.getDeclaringClass())
                        && !caller.getMethodName().startsWith("bind"))
                // One of DuckDB's own threads.
                .orElse(true);
    }

    private synchronized long resident() throws IOException {
        sizes.seek(0);
        String pages = new String(line, 0, sizes.read(line), StandardCharsets.US_ASCII);
        return Long.parseLong(pages.split(" ", 3)[1]) * PAGE;
    }
}
