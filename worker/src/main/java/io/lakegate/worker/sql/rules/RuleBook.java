package io.lakegate.worker.sql.rules;

import com.google.errorprone.annotations.CompileTimeConstant;
import io.lakegate.worker.sql.fragment.Fragment;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * The rules, each under the name of what it translates.
 *
 * <p>A name is a signature with {@code pg_type}'s type names, such as {@code substr(text,int4)} or
 * {@code +(date,int4)}, or {@code substr(*)} for every signature that has no rule of its own. Casts are
 * {@code cast(from,to)}, where either side may be {@code *}. {@code fit(type)} applies a type's modifier, and its second
 * argument is true in an explicit cast. {@code store(type)} checks a value on its way into a table, and
 * {@code show(type)} prepares one for the client. {@code name[0]} comes first for an array that counts from zero.
 * {@code order(type)} gives a key to sort and compare by, and {@code column(type)} takes a typed member of a JSON object.
 * {@code name(opaque)} takes a call with an argument that only DuckDB knows, which is otherwise left to DuckDB.
 * {@code persist(type)} checks a value on its way into a table that is not temporary, and {@code spell(type)} gives the text that such a table holds for it.
 */
public final class RuleBook {
    private final Map<String, Rule> rules = new HashMap<>();
    private final Map<String, JavaCall> functions = new HashMap<>();

    /** Several names may be given, with spaces between them. */
    public void add(String names, Rule rule) {
        for (String name : names.split(" ", -1)) {
            if (rules.put(name, rule) != null) {
                throw new IllegalStateException("two rules are named " + name);
            }
        }
    }

    /** A rule that fills $1 to $9 of a template with the arguments, and then with the further fragments. */
    public void sql(String names, @CompileTimeConstant String template, Fragment... further) {
        add(names, call -> call.sql(template, further));
    }

    /** A function in Java, for what DuckDB's SQL cannot say exactly. It gives NULL if any argument is NULL. */
    public void java(String names, JavaFunction function) {
        add(names, define(names.split(" ", -1)[0], function)::apply);
    }

    /** The same with a rule of its own, which is given the Java function and may do without it. */
    public void java(String names, JavaFunction function, BiFunction<Invocation, JavaCall, Value> rule) {
        JavaCall java = define(names.split(" ", -1)[0], function);
        add(names, call -> rule.apply(call, java));
    }

    /** A Java function that must run for every row and every execution. */
    public void eachTime(String name, JavaFunction function) {
        add(name + "(*)", define(JavaCall.eachTime(name, function))::apply);
    }

    /** The same for one whose answer follows from the catalog. */
    public void ofCatalog(String names, JavaFunction function) {
        ofCatalog(names, new JavaCall(names.substring(0, names.indexOf('(')), function, true, false));
    }

    public void ofCatalog(String names, JavaCall function) {
        define(function);
        add(names, call -> function.apply(call.withCatalog()));
    }

    /** A function of the catalog that gives NULL where it finds nothing. */
    public void lookup(String names, Function<Arguments, Optional<?>> function) {
        ofCatalog(names, arguments -> function.apply(arguments).orElse(null));
    }

    /**
     * A Java function for other rules to call, which is NULL if any argument is. Views in a lake hold its name, so the
     * name, the arguments and the result must never change.
     */
    public JavaCall define(String name, JavaFunction function) {
        return define(new JavaCall(name, function, true, false));
    }

    /** The same for a function of whole vectors. It may take the name of one of single rows whose results it keeps. */
    public JavaCall defineVector(String name, VectorFunction function) {
        return define(new JavaCall(name, function, false, false));
    }

    public JavaCall define(JavaCall call) {
        if (functions.put(call.name(), call) != null) {
            throw new IllegalStateException("two Java functions are named " + call.name());
        }
        return call;
    }

    public Optional<JavaCall> function(String name) {
        return Optional.ofNullable(functions.get(name));
    }

    public Set<String> names() {
        return Set.copyOf(rules.keySet());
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
