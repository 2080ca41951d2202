package io.lakegate.worker.sql.types;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What anyelement, anycompatible and their array forms stand for in one call. */
record Polymorphism(SqlType element, SqlType compatible, int dimensions) {
    /** Whether it is "any" or one of the polymorphic types. Those of ranges do not count, as Lakegate has no ranges. */
    static boolean isPseudo(String type) {
        return type.startsWith("any") && !type.endsWith("range");
    }

    /** Empty if the arguments do not agree. */
    static Optional<Polymorphism> of(List<String> parameters, List<SqlType> arguments) {
        List<SqlType> same = new ArrayList<>();
        List<SqlType> compatible = new ArrayList<>();
        int dimensions = 1;
        for (int i = 0; i < arguments.size(); i++) {
            String parameter = parameters.get(i);
            SqlType type = arguments.get(i);
            if (!isPseudo(parameter) || parameter.equals("any") || type.isUntyped()) {
                continue;
            }
            if (parameter.endsWith("array") && type.isArray() == parameter.endsWith("nonarray")) {
                return Optional.empty();
            }
            if (parameter.equals("anyenum") && !type.isEnum()) {
                return Optional.empty();
            }
            dimensions = Math.max(dimensions, isArray(parameter) ? type.dimensions() : 1);
            (parameter.startsWith("anycompatible") ? compatible : same).add(isArray(parameter) ? type.element() : type);
        }
        SqlType shared = Conversions.common(compatible).orElse(null);
        if (shared == null
                || !Conversions.allConvertTo(compatible, shared)
                || (shared.isArray() && parameters.contains("anycompatiblearray"))
                || same.stream().map(SqlType::sqlName).distinct().count() > 1
                || (same.isEmpty() && parameters.contains("anyenum"))) {
            return Optional.empty();
        }
        SqlType element =
                same.isEmpty() ? SqlType.UNTYPED : Conversions.common(same).orElseThrow();
        return Optional.of(new Polymorphism(element.withoutModifier(), shared.withoutModifier(), dimensions));
    }

    /** The type that a parameter or result of this declared type has. {@code any} is untyped: it takes what comes. */
    SqlType resolve(String declared) {
        if (!isPseudo(declared) || declared.equals("any")) {
            return SqlType.named(declared).orElse(SqlType.UNTYPED);
        }
        SqlType type = declared.startsWith("anycompatible") ? compatible : element;
        return isArray(declared) && !type.isUntyped() ? type.withDimensions(type.dimensions() + dimensions) : type;
    }

    private static boolean isArray(String pseudo) {
        return pseudo.equals("anyarray") || pseudo.equals("anycompatiblearray");
    }
}
