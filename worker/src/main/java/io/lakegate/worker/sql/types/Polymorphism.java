package io.lakegate.worker.sql.types;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What anyelement, anycompatible and their array forms stand for in one call. */
record Polymorphism(SqlType element, SqlType compatible, int dimensions) {
    private static final Set<String> PSEUDO = Set.of(
            "any",
            "anyelement",
            "anynonarray",
            "anyenum",
            "anyarray",
            "anycompatible",
            "anycompatiblenonarray",
            "anycompatiblearray");

    static boolean isPseudo(String type) {
        return PSEUDO.contains(type);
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
        Optional<SqlType> shared = Conversions.common(compatible)
                .filter(common -> compatible.stream()
                        .allMatch(
                                type -> Conversions.allows(type.name(), common.name(), Conversions.Context.IMPLICIT)));
        boolean nested = parameters.contains("anycompatiblearray")
                && shared.filter(SqlType::isArray).isPresent();
        if (shared.isEmpty()
                || nested
                || same.stream().map(SqlType::sqlName).distinct().count() > 1) {
            return Optional.empty();
        }
        if (same.isEmpty() && parameters.contains("anyenum")) {
            return Optional.empty();
        }
        SqlType element =
                same.isEmpty() ? SqlType.UNTYPED : Conversions.common(same).orElseThrow();
        return Optional.of(
                new Polymorphism(element.withoutModifier(), shared.get().withoutModifier(), dimensions));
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
