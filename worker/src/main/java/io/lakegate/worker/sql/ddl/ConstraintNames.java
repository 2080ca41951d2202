package io.lakegate.worker.sql.ddl;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.worker.sql.declared.Constraint;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The names that PostgreSQL makes up for constraints, indexes and sequences. */
final class ConstraintNames {
    private static final int LONGEST = 63;

    private ConstraintNames() {}

    static String choose(String table, Constraint constraint, Predicate<String> taken) {
        List<String> labels = Stream.concat(
                        constraint.parts().stream().map(Constraint.Part::label), constraint.included().stream())
                .toList();
        return switch (constraint.kind()) {
            case PRIMARY_KEY -> choose(table, List.of(), "pkey", taken);
            case UNIQUE -> choose(table, labels, "key", taken);
            case UNIQUE_INDEX, INDEX -> choose(table, labels, "idx", taken);
            case FOREIGN_KEY -> choose(table, labels, "fkey", taken);
            case CHECK ->
                choose(table, constraint.columns().size() == 1 ? constraint.columns() : List.of(), "check", taken);
        };
    }

    static String choose(String table, List<String> columns, String suffix, Predicate<String> taken) {
        String middle = String.join("_", columns);
        return firstFree(number -> joined(table, middle, suffix + number), taken);
    }

    /** The name itself, or else with 1, 2 and so on. */
    static String firstFree(UnaryOperator<String> numbered, Predicate<String> taken) {
        String name = numbered.apply("");
        for (int number = 1; taken.test(name); number++) {
            name = numbered.apply(Integer.toString(number));
        }
        return name;
    }

    /** The longer of the first two parts gives way until the whole fits. */
    private static String joined(String first, String second, String suffix) {
        int room = LONGEST - suffix.length() - (second.isEmpty() ? 1 : 2);
        int firstLength = first.getBytes(UTF_8).length;
        int secondLength = second.getBytes(UTF_8).length;
        while (firstLength + secondLength > room) {
            if (firstLength > secondLength) {
                firstLength--;
            } else {
                secondLength--;
            }
        }
        return clipped(first, firstLength) + (second.isEmpty() ? "" : "_" + clipped(second, secondLength)) + "_"
                + suffix;
    }

    private static String clipped(String text, int bytes) {
        CharBuffer characters = CharBuffer.wrap(text);
        UTF_8.newEncoder().encode(characters, ByteBuffer.allocate(bytes), true);
        return text.substring(0, characters.position());
    }
}
