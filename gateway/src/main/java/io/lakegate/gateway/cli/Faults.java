package io.lakegate.gateway.cli;

import io.lakegate.config.ConfigException;
import io.lakegate.protocol.SqlException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Puts a failure into one line for the operator. Only a bug also gets its stack trace. */
final class Faults {
    private Faults() {}

    static String describe(Throwable failure) {
        if ((failure instanceof CompletionException || failure instanceof UncheckedIOException)
                && failure.getCause() != null) {
            return describe(failure.getCause());
        }
        String text = switch (failure) {
            case SqlException sql ->
                Stream.concat(Stream.of(sql.getMessage()), sql.fields().values().stream())
                        .collect(Collectors.joining(" - "));
            case AccessDeniedException denied -> denied.getFile() + ": permission denied";
            case NoSuchFileException absent -> absent.getFile() + ": no such file or folder";
            case FileAlreadyExistsException taken -> taken.getFile() + " is a file, where a folder is needed";
            case CharacterCodingException _ -> "the input is not UTF-8 text";
            case ConfigException _, IOException _ -> String.valueOf(failure.getMessage());
            default -> {
                LoggerFactory.getLogger(Faults.class).error("Unexpected failure", failure);
                yield failure.toString();
            }
        };
        return text.lines().map(String::strip).collect(Collectors.joining(" "));
    }
}
