package io.lakegate.worker.engine;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.file.Path;

/**
 * A function as one loaded extension calls it. On Linux such a call goes through a slot that the dynamic linker fills
 * with the function's address. Another address in the slot redirects the extension's calls, and no other library's.
 * Neither the extension's file nor its code is changed.
 */
record LinkedCall(long slot, MemorySegment original) {
    private static final CFunction OPEN = CFunction.system("dlopen");
    private static final CFunction INFO = CFunction.system("dlinfo");
    private static final CFunction SYMBOL = CFunction.system("dlsym");
    private static final CFunction PROTECT = CFunction.system("mprotect");
    private static final CFunction PAGE_SIZE = CFunction.system("getpagesize");
    private static final VarHandle SLOT = JAVA_LONG.varHandle();

    // From dlfcn.h, elf.h and mman.h.
    private static final int PROT_READ_WRITE = 3;
    private static final int RTLD_LAZY = 1;
    private static final int RTLD_NOLOAD = 4;
    private static final int RTLD_DI_LINKMAP = 2;
    private static final int DT_PLTRELSZ = 2;
    private static final int DT_STRTAB = 5;
    private static final int DT_SYMTAB = 6;
    private static final int DT_JMPREL = 23;
    private static final int RELOCATION_SIZE = 24;
    private static final int SYMBOL_SIZE = 24;

    /** Throws unless DuckDB has loaded the extension, and that calls a function of this mangled name. */
    static LinkedCall of(Path extension, String name) {
        try (CallMemory memory = new CallMemory()) {
            long library = library(extension);
            long linkMap = memory.slot(0);
            if ((int) INFO.call(library, RTLD_DI_LINKMAP, linkMap) != 0) {
                throw new IllegalStateException(extension + " has no link map");
            }
            return new LinkedCall(slotOf(Memory.pointerAt(linkMap), name), symbol(extension, name));
        }
    }

    /** A virtual function of a class, whose slot is in that class's table. Both names are mangled. */
    static LinkedCall virtual(Path extension, String table, String name) {
        MemorySegment original = symbol(extension, name);
        // Two words come before the functions, and the next table starts with a zero.
        long slot = symbol(extension, table).address() + 2 * Long.BYTES;
        for (; Memory.pointerAt(slot) != original.address(); slot += Long.BYTES) {
            if (Memory.pointerAt(slot) == 0) {
                throw new IllegalStateException(table + " lacks " + name + ", so Lakegate does not know its build");
            }
        }
        long page = PAGE_SIZE.callInt(0);
        if ((int) PROTECT.call(slot & -page, page, PROT_READ_WRITE) != 0) {
            throw new IllegalStateException("cannot write to " + table);
        }
        return new LinkedCall(slot, original);
    }

    static MemorySegment symbol(Path extension, String name) {
        try (CallMemory memory = new CallMemory()) {
            long address = SYMBOL.call(library(extension), memory.string(name));
            if (address == 0) {
                throw new IllegalStateException(
                        "the extension has no " + name + ", so Lakegate does not know its build");
            }
            return MemorySegment.ofAddress(address);
        }
    }

    private static long library(Path extension) {
        try (CallMemory memory = new CallMemory()) {
            long library = OPEN.call(memory.string(extension.toString()), RTLD_LAZY | RTLD_NOLOAD);
            if (library == 0) {
                throw new IllegalStateException(extension + " is not loaded");
            }
            return library;
        }
    }

    private static long slotOf(long linkMap, String name) {
        long base = Memory.pointerAt(linkMap);
        long dynamic = Memory.pointerAt(linkMap + 16);
        long names = entry(dynamic, DT_STRTAB);
        long symbols = entry(dynamic, DT_SYMTAB);
        long first = entry(dynamic, DT_JMPREL);
        long end = first + entry(dynamic, DT_PLTRELSZ);
        for (long relocation = first; relocation < end; relocation += RELOCATION_SIZE) {
            long symbol = symbols + (Memory.pointerAt(relocation + 8) >>> 32) * SYMBOL_SIZE;
            if (Memory.string(names + Memory.ALL.get(JAVA_INT, symbol)).equals(name)) {
                return base + Memory.pointerAt(relocation);
            }
        }
        throw new IllegalStateException(
                "the extension does not call " + name + ", so Lakegate does not know its build");
    }

    private static long entry(long dynamic, int tag) {
        for (long entry = dynamic; Memory.pointerAt(entry) != 0; entry += 16) {
            if (Memory.pointerAt(entry) == tag) {
                return Memory.pointerAt(entry + 8);
            }
        }
        throw new IllegalStateException("the extension has no dynamic entry " + tag);
    }

    /** Threads that are in the extension meanwhile call one function or the other. */
    void redirect(MemorySegment function) {
        SLOT.setVolatile(Memory.ALL, slot, function.address());
    }
}
