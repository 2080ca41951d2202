package io.lakegate.worker.sql.rules;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The rules, each under the name of what it translates.
 *
 * <p>A name is a signature with {@code pg_type}'s type names, such as {@code substr(text,int4)} or
 * {@code +(date,int4)}, or {@code substr(*)} for every signature that has no rule of its own. Casts are
 * {@code cast(from,to)}, where either side may be {@code *}. {@code fit(type)} applies a type's modifier, and its second
 * argument is true in an explicit cast. {@code store(type)} checks a value on its way into a table.
 */
public final class RuleBook {
    private final Map<String, Rule> rules = new HashMap<>();

    /** Several names may be given, with spaces between them. */
    public void add(String names, Rule rule) {
        for (String name : names.split(" ", -1)) {
            if (rules.put(name, rule) != null) {
                throw new IllegalStateException("two rules are named " + name);
            }
        }
    }

    /** A rule that fills $1 to $9 of a template with the arguments. */
    public void sql(String names, String template) {
        add(names, call -> call.sql(template));
    }

    Optional<Rule> find(String... names) {
        for (String name : names) {
            Rule rule = rules.get(name);
            if (rule != null) {
                return Optional.of(rule);
            }
        }
        return Optional.empty();
    }
}
