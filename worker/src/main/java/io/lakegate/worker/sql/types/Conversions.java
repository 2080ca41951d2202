package io.lakegate.worker.sql.types;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.reference.ReferenceTable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Which of PostgreSQL's types convert to which, and when. Types go by {@code pg_type.typname}. */
public final class Conversions {
    static final char STRING = 'S';

    /** Each allows all that the one before it does. */
    public enum Context {
        IMPLICIT,
        ASSIGNMENT,
        EXPLICIT
    }

    private static final Map<String, Character> CATEGORIES = new HashMap<>();
    private static final Set<String> PREFERRED = new HashSet<>();
    private static final Map<String, Context> CASTS = new HashMap<>();

    static {
        for (String[] type : ReferenceTable.TYPES.rows()) {
            CATEGORIES.put(type[0], type[1].charAt(0));
            if (type[2].equals("t")) {
                PREFERRED.add(type[0]);
            }
        }
        for (String[] cast : ReferenceTable.CASTS.rows()) {
            CASTS.put(cast[0] + ">" + cast[1], Context.values()["iae".indexOf(cast[2])]);
        }
    }

    private Conversions() {}

    /** Whether PostgreSQL has a type of this name, even if Lakegate does not. */
    public static boolean isBuiltIn(String name) {
        return CATEGORIES.containsKey(name);
    }

    public static boolean isString(SqlType type) {
        return category(type.name()) == STRING;
    }

    public static boolean allows(String from, String to, Context context) {
        if (from.equals(to) || from.equals("unknown")) {
            return true;
        }
        Context needed = CASTS.get(from + ">" + to);
        if (needed == null && from.startsWith("_") && to.startsWith("_")) {
            return allows(from.substring(1), to.substring(1), context);
        }
        if ((from.equals("int2vector") || from.equals("oidvector")) && to.startsWith("_")) {
            return allows(from.replace("vector", ""), to.substring(1), context);
        }
        // Any type converts to and from a string through its text form.
        if (needed == null && (category(to) == STRING || category(from) == STRING)) {
            needed = category(to) == STRING ? Context.ASSIGNMENT : Context.EXPLICIT;
        }
        return needed != null && needed.compareTo(context) <= 0;
    }

    /** Whether they all do so implicitly. */
    public static boolean allConvertTo(List<SqlType> types, SqlType target) {
        return types.stream().allMatch(type -> allows(type.name(), target.name(), Context.IMPLICIT));
    }

    /** The type that the branches of CASE, UNION and their like share, if they have one. */
    public static Optional<SqlType> common(List<SqlType> types) {
        SqlType best = SqlType.UNTYPED;
        for (SqlType type : types) {
            if (type.isOpaque()) {
                return Optional.of(type);
            }
            if (type.isUntyped()) {
                continue;
            }
            if (!best.isUntyped() && category(type.name()) != category(best.name())) {
                return Optional.empty();
            }
            if (best.isUntyped() || (!isPreferred(best.name()) && widens(best, type))) {
                best = type;
            }
        }
        return Optional.of(best.isUntyped() ? SqlType.TEXT : withSharedDetail(best, types));
    }

    private static boolean widens(SqlType from, SqlType to) {
        return allows(from.name(), to.name(), Context.IMPLICIT) && !allows(to.name(), from.name(), Context.IMPLICIT);
    }

    private static SqlType withSharedDetail(SqlType best, List<SqlType> types) {
        if (types.stream().allMatch(best::equals) || best.base() != BaseType.NUMERIC) {
            return types.stream().allMatch(best::equals) ? best : best.withoutModifier();
        }
        List<SqlType> typed = types.stream().filter(type -> !type.isUntyped()).toList();
        int scale = typed.stream().mapToInt(SqlType::scale).max().orElseThrow();
        boolean varies = typed.stream().anyMatch(type -> type.scaleVaries() || type.scale() != scale);
        int whole = typed.stream().mapToInt(SqlType::wholeDigits).max().orElseThrow();
        SqlType shared = typed.stream().anyMatch(SqlType::isPacked) ? SqlType.PACKED : SqlType.numeric(scale, varies);
        return shared.withWholeDigits(whole)
                .withLostScale(typed.stream().anyMatch(SqlType::hasLostScale))
                .withDimensions(best.dimensions());
    }

    public static char category(String name) {
        return name.startsWith("_") ? 'A' : CATEGORIES.getOrDefault(name, 'U');
    }

    static boolean isPreferred(String name) {
        return PREFERRED.contains(name);
    }
}
