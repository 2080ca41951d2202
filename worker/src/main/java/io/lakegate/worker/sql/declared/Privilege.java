package io.lakegate.worker.sql.declared;

import java.util.Collections;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** In the order of their letters in an {@code aclitem}. */
public enum Privilege {
    INSERT('a'),
    SELECT('r'),
    UPDATE('w'),
    DELETE('d'),
    TRUNCATE('D'),
    REFERENCES('x'),
    TRIGGER('t'),
    EXECUTE('X'),
    USAGE('U'),
    CREATE('C'),
    TEMPORARY('T'),
    CONNECT('c');

    private final char letter;

    Privilege(char letter) {
        this.letter = letter;
    }

    public char letter() {
        return letter;
    }

    /** By its keyword, in any letter case. */
    public static Optional<Privilege> named(String word) {
        String name = word.equalsIgnoreCase("temp") ? TEMPORARY.name() : word;
        return Stream.of(values())
                .filter(each -> each.name().equalsIgnoreCase(name))
                .findFirst();
    }

    static Set<Privilege> withLetters(String letters) {
        return ordered(Stream.of(values()).filter(each -> letters.indexOf(each.letter) >= 0));
    }

    public static Set<Privilege> ordered(Stream<Privilege> some) {
        Set<Privilege> set = EnumSet.noneOf(Privilege.class);
        some.forEach(set::add);
        return Collections.unmodifiableSet(set);
    }
}
