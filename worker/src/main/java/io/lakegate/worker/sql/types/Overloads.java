package io.lakegate.worker.sql.types;

import io.lakegate.worker.sql.types.Conversions.Context;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;

/** Picks the function or operator that a call means, by the steps of the "Type Conversion" chapter of PostgreSQL's manual. */
public record Overloads(List<SqlType> types, List<String> names) {

    /**
     * A signature that fits.
     *
     * @param parameters the type that each argument converts to, or untyped where it stays as it is
     * @param result a record if the function has several output columns
     */
    public record Match(Signature signature, List<SqlType> parameters, SqlType result) {}

    private record Candidate(Signature signature, List<String> parameters) {}

    /** No match means that nothing fits, and several that the call is ambiguous. */
    public static List<Match> resolve(List<Signature> signatures, List<SqlType> arguments) {
        Overloads call =
                new Overloads(arguments, arguments.stream().map(SqlType::name).toList());
        List<Candidate> candidates = new ArrayList<>();
        for (Signature signature : signatures) {
            parametersFor(signature, arguments.size())
                    .filter(parameters -> accepts(parameters, arguments))
                    .ifPresent(parameters -> candidates.add(new Candidate(signature, parameters)));
        }
        // A variadic function gives way to a plain one that takes the same types.
        List<List<String>> plain = candidates.stream()
                .filter(each -> each.signature().variadic().isEmpty())
                .map(Candidate::parameters)
                .toList();
        candidates.removeIf(each -> !each.signature().variadic().isEmpty() && plain.contains(each.parameters()));
        return call.narrow(candidates).stream().map(call::match).toList();
    }

    private static Optional<List<String>> parametersFor(Signature signature, int count) {
        List<String> declared = signature.parameters();
        if (!signature.variadic().isEmpty() && count >= declared.size()) {
            List<String> repeated = new ArrayList<>(declared.subList(0, declared.size() - 1));
            repeated.addAll(Collections.nCopies(count - repeated.size(), signature.variadic()));
            return Optional.of(repeated);
        }
        boolean fits = count <= declared.size()
                && count >= declared.size() - signature.defaults().size();
        return fits ? Optional.of(declared.subList(0, count)) : Optional.empty();
    }

    private static boolean accepts(List<String> parameters, List<SqlType> arguments) {
        for (int i = 0; i < arguments.size(); i++) {
            String parameter = parameters.get(i);
            if (!Polymorphism.isPseudo(parameter)
                    && !Conversions.allows(arguments.get(i).name(), parameter, Context.IMPLICIT)) {
                return false;
            }
        }
        return Polymorphism.of(parameters, arguments).isPresent();
    }

    private List<Candidate> narrow(List<Candidate> all) {
        if (all.size() <= 1) {
            return all;
        }
        List<SqlType> known = types.stream().filter(type -> !type.isUntyped()).toList();
        // Beside a typed operand, an untyped one is first taken to have the same type.
        if (all.getFirst().signature().kind() == Signature.Kind.OPERATOR && known.size() == 1 && types.size() == 2) {
            List<String> same = Collections.nCopies(2, known.getFirst().name());
            List<Candidate> exact =
                    all.stream().filter(each -> each.parameters().equals(same)).toList();
            if (!exact.isEmpty()) {
                return exact;
            }
        }
        List<Candidate> left = byCategoryOfUntyped(most(most(all, String::equals), Overloads::isSameOrPreferred));
        if (left.size() > 1 && known.stream().map(SqlType::name).distinct().count() == 1) {
            List<SqlType> assumed = Collections.nCopies(types.size(), known.getFirst());
            List<Candidate> fitting = left.stream()
                    .filter(each -> accepts(each.parameters(), assumed))
                    .toList();
            return fitting.size() == 1 ? fitting : left;
        }
        return left;
    }

    private static boolean isSameOrPreferred(String argument, String parameter) {
        return argument.equals(parameter)
                || (Conversions.isPreferred(parameter)
                        && Conversions.category(parameter) == Conversions.category(argument));
    }

    private List<Candidate> byCategoryOfUntyped(List<Candidate> candidates) {
        List<Candidate> kept = new ArrayList<>(candidates);
        for (int i = 0; i < types.size(); i++) {
            if (!types.get(i).isUntyped()) {
                continue;
            }
            int position = i;
            List<String> offered = candidates.stream()
                    .map(each -> each.parameters().get(position))
                    .toList();
            List<Character> categories =
                    offered.stream().map(Conversions::category).distinct().toList();
            if (categories.size() > 1 && !categories.contains(Conversions.STRING)) {
                return candidates;
            }
            char category = categories.size() > 1 ? Conversions.STRING : categories.getFirst();
            boolean preferred = offered.stream()
                    .anyMatch(type -> Conversions.category(type) == category && Conversions.isPreferred(type));
            kept.removeIf(each -> Conversions.category(each.parameters().get(position)) != category
                    || (preferred && !Conversions.isPreferred(each.parameters().get(position))));
        }
        return kept.isEmpty() ? candidates : kept;
    }

    private long count(Candidate candidate, BiPredicate<String, String> test) {
        return IntStream.range(0, names.size())
                .filter(i -> !types.get(i).isUntyped()
                        && test.test(names.get(i), candidate.parameters().get(i)))
                .count();
    }

    /** Those in which the most typed arguments pass the test with their parameters. */
    private List<Candidate> most(List<Candidate> all, BiPredicate<String, String> test) {
        long best = all.stream().mapToLong(each -> count(each, test)).max().orElse(0);
        return all.stream().filter(each -> count(each, test) == best).toList();
    }

    private Match match(Candidate candidate) {
        Signature signature = candidate.signature();
        Polymorphism bound = Polymorphism.of(candidate.parameters(), types).orElseThrow();
        List<SqlType> parameters = new ArrayList<>();
        for (int i = 0; i < types.size(); i++) {
            SqlType type = bound.resolve(candidate.parameters().get(i));
            SqlType given = types.get(i);
            parameters.add(type.isArray() && given.isArray() ? type.withDimensions(given.dimensions()) : type);
        }
        List<SqlType.Field> outputs = signature.outputs().stream()
                .map(output -> output.split(":", -1))
                .map(output -> new SqlType.Field(output[0], bound.resolve(output[1])))
                .toList();
        SqlType result = outputs.size() > 1 ? SqlType.record(outputs) : bound.resolve(signature.result());
        return new Match(signature, parameters, result);
    }
}
