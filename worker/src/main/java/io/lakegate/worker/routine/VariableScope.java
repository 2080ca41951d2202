package io.lakegate.worker.routine;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.sql.query.Variables.Binding;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The variables that a part of a routine has declared, and those of the parts round it. */
final class VariableScope {
    /** A record has no type of its own, and holds its fields. Any other holds one value, under the empty name. */
    record Variable(@Nullable PgType type, boolean constant, boolean notNull, Map<String, Binding> values) {}

    private final @Nullable VariableScope outer;
    private final Map<String, Variable> variables = new HashMap<>();

    VariableScope(@Nullable VariableScope outer) {
        this.outer = outer;
    }

    void declare(String name, Variable variable) {
        variables.put(name, variable);
    }

    VariableScope with(String name, Binding value) {
        declare(name, new Variable(value.type(), false, false, new HashMap<>(Map.of("", value))));
        return this;
    }

    Optional<Variable> find(String name) {
        Variable own = variables.get(name);
        return own != null || outer == null ? Optional.ofNullable(own) : outer.find(name);
    }

    Variable writable(String name) {
        Variable variable =
                find(name).orElseThrow(() -> SqlState.SYNTAX_ERROR.error("\"%s\" is not a known variable", name));
        if (variable.constant()) {
            throw SqlState.ERROR_IN_ASSIGNMENT.error("variable \"%s\" is declared CONSTANT", name);
        }
        return variable;
    }

    Optional<Binding> value(List<String> name) {
        return find(name.getFirst())
                .filter(_ -> name.size() <= 2)
                .map(variable -> variable.values().get(name.size() == 1 ? "" : name.getLast()));
    }
}
