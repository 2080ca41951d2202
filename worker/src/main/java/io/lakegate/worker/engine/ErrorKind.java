package io.lakegate.worker.engine;

import java.util.stream.Stream;

/** DuckDB's type of an error. It comes from the engine, never from text that a user could have written. */
public enum ErrorKind {
    BINDER,
    CATALOG,
    CONNECTION,
    CONSTRAINT,
    CONVERSION,
    DECIMAL,
    DEPENDENCY,
    DIVIDE_BY_ZERO,
    EXTENSION_AUTOLOADING,
    FATAL,
    HTTP,
    INTERNAL,
    INTERRUPT,
    INVALID,
    INVALID_INPUT,
    INVALID_TYPE,
    IO,
    MISMATCH_TYPE,
    MISSING_EXTENSION,
    NOT_IMPLEMENTED,
    OUT_OF_MEMORY,
    OUT_OF_RANGE,
    PARSER,
    PERMISSION,
    SERIALIZATION,
    SYNTAX,
    TRANSACTION_CONTEXT,
    /** The report named no type. */
    UNKNOWN,
    /** A type that Lakegate has no need to tell apart. */
    OTHER;

    /** From DuckDB's name for it, such as "Out of Range". */
    static ErrorKind named(String type) {
        String name = type.replace("TransactionContext", "Transaction Context").replace(' ', '_');
        return Stream.of(values())
                .filter(kind -> kind.name().equalsIgnoreCase(name))
                .findFirst()
                .orElse(OTHER);
    }
}
