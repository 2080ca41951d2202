package io.lakegate.worker.engine;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;

/** DuckDB's native library, which exports the C API. */
final class DuckLibrary {
    private static final SymbolLookup SYMBOLS = SymbolLookup.libraryLookup(LibraryFile.unpacked(), Arena.global());

    private DuckLibrary() {}

    static MemorySegment symbol(String name) {
        return SYMBOLS.findOrThrow(name);
    }
}
