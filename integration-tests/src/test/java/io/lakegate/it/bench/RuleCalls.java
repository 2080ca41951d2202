package io.lakegate.it.bench;

import io.lakegate.worker.sql.builtin.BuiltInRules;
import io.lakegate.worker.sql.types.Signature;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Writes a call of each signature that a rule translates, over the columns of {@code bench/rules.sql}. */
final class RuleCalls {
    /** The clauses follow the FROM clause. */
    record Call(String name, String expression, String clauses) {}

    private static final Set<String> ORDERED_SETS =
            Set.of("mode", "percentile_cont", "percentile_disc", "rank", "dense_rank", "percent_rank", "cume_dist");

    private final Set<String> rules = BuiltInRules.RULES.names();
    private final Map<String, Map<Pattern, String>> entries = new HashMap<>();

    RuleCalls(QueryFile file) {
        for (String entry : file.entries()) {
            String[] sides = entry.split(" ==> ", 2);
            String[] words = sides[0].split(" ", 2);
            entries.computeIfAbsent(words[0], _ -> new LinkedHashMap<>())
                    .put(Pattern.compile(words[1].replace(' ', '|')), sides[1]);
        }
    }

    List<String> rules() {
        return rules.stream().sorted().toList();
    }

    /** What the first entry of this kind says, of those that match the name with or without its parameters. */
    Optional<String> entry(String kind, String name) {
        return entries.get(kind).entrySet().stream()
                .filter(entry -> entry.getKey().matcher(name).matches()
                        || entry.getKey().matcher(function(name)).matches())
                .map(Map.Entry::getValue)
                .findFirst();
    }

    List<Call> of(String rule) {
        Optional<String> written = entry("call", rule);
        if (written.isPresent()) {
            return List.of(new Call(rule, written.get(), ""));
        }
        if (function(rule).equals("cast")) {
            String[] types = rule.substring("cast(".length(), rule.length() - 1).split(",", -1);
            String source = types[0].equals("text") ? "(" + value(types[1], 0) + ")::text" : value(types[0], 0);
            return List.of(new Call(rule, "(%s)::\"%s\"".formatted(source, types[1]), ""));
        }
        return Signature.named(function(rule)).stream()
                .filter(signature ->
                        rule.equals(rules.contains(signature.key()) ? signature.key() : signature.name() + "(*)"))
                .filter(signature -> signature.parameters().stream()
                        .allMatch(type -> entry("type", type).isPresent()))
                .map(this::call)
                .toList();
    }

    private Call call(Signature signature) {
        List<String> given =
                List.of(entry("arguments", signature.key()).orElse("_").split(" ; ", -1));
        List<String> arguments = new ArrayList<>();
        for (String type : signature.parameters()) {
            int at = arguments.size();
            arguments.add(at < given.size() && !given.get(at).equals("_") ? given.get(at) : value(type, at));
        }
        if (!signature.variadic().isEmpty()) {
            arguments.removeLast();
            arguments.addAll(
                    given.size() > arguments.size() + 1
                            ? given.subList(arguments.size(), given.size())
                            : List.of(value(signature.variadic(), 1)));
        }
        String name = signature.name();
        String call = "\"%s\"(%s)".formatted(name, String.join(", ", arguments));
        return switch (signature.kind()) {
            case FUNCTION -> new Call(signature.key(), call, "");
            case OPERATOR ->
                new Call(
                        signature.key(),
                        "%s %s (%s)"
                                .formatted(
                                        arguments.size() == 2 ? "(" + arguments.getFirst() + ")" : "",
                                        name,
                                        arguments.getLast()),
                        "");
            case WINDOW -> new Call(signature.key(), call + " OVER (PARTITION BY id / 1000 ORDER BY id)", "");
            case AGGREGATE -> new Call(signature.key(), aggregate(name, arguments), "GROUP BY id / 100");
        };
    }

    private static String aggregate(String name, List<String> arguments) {
        if (!ORDERED_SETS.contains(name)) {
            return "%s(%s)".formatted(name, arguments.isEmpty() ? "*" : String.join(", ", arguments));
        }
        String direct = name.equals("mode") ? "" : name.startsWith("percentile") ? arguments.getFirst() : "5";
        return "%s(%s) WITHIN GROUP (ORDER BY %s)".formatted(name, direct, arguments.getLast());
    }

    /** A type has one value for a first argument, and may have another for later ones. */
    private String value(String type, int position) {
        List<String> values = List.of(
                entry("type", type).orElse("NULL").replace("{type}", type).split(" ; ", -1));
        return position == 0 ? values.getFirst() : values.getLast();
    }

    private static String function(String rule) {
        return rule.replaceFirst("[(\\[].*", "");
    }
}
