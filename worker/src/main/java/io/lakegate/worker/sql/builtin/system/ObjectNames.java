package io.lakegate.worker.sql.builtin.system;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Namespace;
import io.lakegate.worker.sql.schema.Relation;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The names of relations, schemas and roles, as text that functions and casts take and give. */
final class ObjectNames {
    private static final Pattern PART =
            Pattern.compile("\\G\\s*+(?:((?:\"[^\"]*+\")++)|([^\\s.\"][^\\s.]*+))\\s*+(?:\\.(?!\\s*$)|$)");

    private ObjectNames() {}

    /** Names between dots, folded to lower case unless they are in double quotes. */
    static List<String> split(String text) {
        List<String> parts = new ArrayList<>();
        Matcher part = PART.matcher(text);
        int end = 0;
        while (part.find()) {
            String quoted = part.group(1);
            String inner = quoted == null ? null : quoted.substring(1, quoted.length() - 1);
            parts.add(inner == null ? Lexer.fold(part.group(2)) : inner.replace("\"\"", "\""));
            end = part.end();
        }
        if (parts.isEmpty() || end < text.length()) {
            throw invalid();
        }
        return parts;
    }

    static String single(String text) {
        List<String> parts = split(text);
        if (parts.size() > 1) {
            throw invalid();
        }
        return parts.getFirst();
    }

    static Relation relation(Catalog catalog, String text) {
        List<String> name = split(text);
        if (name.size() > 3) {
            throw SqlState.SYNTAX_ERROR.error(
                    "improper relation name (too many dotted names): " + String.join(".", name));
        }
        if (name.size() == 3 && !name.getFirst().equals(catalog.database())) {
            throw SqlState.FEATURE_NOT_SUPPORTED.error(
                    "cross-database references are not implemented: \"%s\"", String.join(".", name));
        }
        requireSchema(catalog, name);
        return catalog.relation(name)
                .orElseThrow(() -> SqlException.missing(SqlState.UNDEFINED_TABLE, "relation", String.join(".", name)));
    }

    static void requireSchema(Catalog catalog, List<String> qualified) {
        if (qualified.size() > 1) {
            Namespace schema = namespace(catalog, qualified.get(qualified.size() - 2));
            if (!catalog.mayUse(schema)) {
                throw catalog.rights().on(schema).denied();
            }
        }
    }

    static Namespace namespace(Catalog catalog, String name) {
        return catalog.namespace(name)
                .orElseThrow(() -> SqlException.missing(SqlState.INVALID_SCHEMA_NAME, "schema", name));
    }

    static long role(Catalog catalog, String name) {
        return catalog.rights()
                .names()
                .oid(name)
                .orElseThrow(() -> SqlException.missing(SqlState.UNDEFINED_OBJECT, "role", name));
    }

    private static SqlException invalid() {
        return SqlState.INVALID_NAME.error("invalid name syntax");
    }
}
