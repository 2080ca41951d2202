package io.lakegate.worker.sql.builtin.json;

import io.lakegate.protocol.value.input.JsonInput;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The two types, which share most functions and differ in the text that they give. */
enum Flavour {
    JSON,
    JSONB;

    /** Fills each % in rule names or a message with the type's name. */
    String named(String template) {
        return template.replace("%", name().toLowerCase(Locale.ROOT));
    }

    /** What to_json or to_jsonb writes between the elements of an array. */
    String separator() {
        return this == JSON ? "," : ", ";
    }

    /** What the builders write after a key. */
    String colon() {
        return this == JSON ? " : " : ": ";
    }

    /** The text that this type holds for a document. A plain DuckDB may have written any text to a jsonb column. */
    String storedText(String document) {
        return this == JSON ? document : JsonInput.normalised(document);
    }

    @Nullable
    String document(@Nullable Slice part) {
        return part == null ? null : this == JSON ? part.spelling() : part.normalised();
    }

    /** As {@code ->>} gives it. */
    @Nullable
    String text(@Nullable Slice part) {
        if (part == null || part.kind() == Kind.NULL) {
            return null;
        }
        return part.kind() == Kind.STRING ? part.string() : document(part);
    }
}
