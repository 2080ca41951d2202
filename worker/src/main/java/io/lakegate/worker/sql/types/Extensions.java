package io.lakegate.worker.sql.types;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** PostgreSQL's extensions whose functions Lakegate has built in, so that there is nothing to install. */
public final class Extensions {
    public static final List<String> NAMES = List.of("fuzzystrmatch", "pgcrypto", "plpgsql", "uuid-ossp");

    /** Each is written as a name, its parameters and its result. */
    static final List<String[]> SIGNATURES = Stream.of(
                    "digest text,text bytea",
                    "digest bytea,text bytea",
                    "hmac text,text,text bytea",
                    "hmac bytea,bytea,text bytea",
                    "levenshtein text,text int4",
                    "levenshtein text,text,int4,int4,int4 int4",
                    "uuid_generate_v3 uuid,text uuid",
                    "uuid_generate_v4  uuid",
                    "uuid_generate_v5 uuid,text uuid",
                    "uuid_nil  uuid",
                    "uuid_ns_dns  uuid",
                    "uuid_ns_oid  uuid",
                    "uuid_ns_url  uuid",
                    "uuid_ns_x500  uuid")
            .map(function -> row(function.split(" ", -1)))
            .toList();

    private static final Set<String> FUNCTION_NAMES =
            SIGNATURES.stream().map(function -> function[0]).collect(Collectors.toSet());

    private Extensions() {}

    /** Such a function may be called in any schema, since an extension can be installed in any. */
    public static boolean haveFunction(String name) {
        return FUNCTION_NAMES.contains(name);
    }

    /** In the layout of the table of signatures. */
    private static String[] row(String[] function) {
        String volatility = function[0].equals("uuid_generate_v4") ? "v" : "i";
        return new String[] {function[0], "f", function[1], "", function[2], "f", "", "", "", volatility};
    }
}
