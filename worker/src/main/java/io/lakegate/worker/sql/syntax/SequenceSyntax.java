package io.lakegate.worker.sql.syntax;

import io.lakegate.worker.sql.declared.Identity;
import io.lakegate.worker.sql.syntax.Definition.Name;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What statements say of sequences, serial columns and identity columns. */
public final class SequenceSyntax {
    private SequenceSyntax() {}

    public enum Word {
        AS,
        INCREMENT,
        MINVALUE,
        MAXVALUE,
        START,
        RESTART,
        CACHE,
        CYCLE,
        OWNED_BY,
        SEQUENCE_NAME
    }

    public sealed interface Option {
        Word word();

        int at();

        /** The digits are null for NO MINVALUE, NO MAXVALUE and a bare RESTART. */
        record Amount(Word word, @Nullable String digits, int at) implements Option {}

        record Type(Word word, TypeName type, int at) implements Option {}

        record Flag(Word word, boolean on, int at) implements Option {}

        record Named(Word word, Name name, int at) implements Option {}
    }

    /**
     * A column that gets a sequence of its own. With no identity, it is a serial.
     *
     * @param conflict what else the column says that cannot go with this
     */
    public record Generated(
            Identity identity,
            List<Option> options,
            @Nullable String conflict) {
        Generated(Identity identity, List<Option> options) {
            this(identity, options, null);
        }

        Generated conflicting(String what) {
            return new Generated(identity, options, what);
        }
    }

    public sealed interface IdentityChange {
        record Add(Generated generated) implements IdentityChange {}

        /** The identity is NONE if it stays as it is. */
        record Alter(Identity identity, List<Option> options) implements IdentityChange {}

        record Drop(boolean ifExists) implements IdentityChange {}
    }
}
