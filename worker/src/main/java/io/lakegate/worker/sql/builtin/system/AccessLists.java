package io.lakegate.worker.sql.builtin.system;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.schema.Catalog;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Functions on aclitem, which is stored as its text: grantee=privileges/grantor. */
final class AccessLists {
    private static final String LETTERS = "arwdDxtXUCTcsA";
    private static final List<String> PRIVILEGES = List.of("""
            INSERT, SELECT, UPDATE, DELETE, TRUNCATE, REFERENCES, TRIGGER, EXECUTE, USAGE, CREATE, TEMPORARY, \
            CONNECT, SET, ALTER SYSTEM""".split(", ", -1));
    private static final Pattern ITEM = Pattern.compile("((?:\"[^\"]*+\")*+|[^=]*+)=([a-zA-Z*]*+)/(.+)");

    private AccessLists() {}

    private record Grant(long grantor, long grantee, String privilege, boolean grantable) {}

    static void addTo(RuleBook rules) {
        rules.ofCatalog("acldefault(*)", AccessLists::initial);
        rules.ofCatalog(
                "aclexplode(*)",
                a -> grants(a, a.array(0)).stream()
                        .map(grant -> List.of(grant.grantor(), grant.grantee(), grant.privilege(), grant.grantable()))
                        .toList());
        rules.ofCatalog("aclcontains(*) @>(_aclitem,aclitem)", arguments -> {
            List<Grant> granted = grants(arguments, arguments.array(0));
            return grants(arguments, List.of(arguments.get(1))).stream()
                    .allMatch(grant -> granted.contains(grant)
                            || granted.contains(new Grant(grant.grantor(), grant.grantee(), grant.privilege(), true)));
        });
        rules.ofCatalog("makeaclitem(*)", arguments -> {
            int privilege = PRIVILEGES.indexOf(arguments.text(2).toUpperCase(Locale.ROOT));
            if (privilege < 0) {
                throw SqlState.INVALID_PARAMETER_VALUE.error("unrecognized privilege type: \"%s\"", arguments.text(2));
            }
            return name(arguments, 0) + "=" + LETTERS.charAt(privilege) + (arguments.bool(3) ? "*/" : "/")
                    + name(arguments, 1);
        });
    }

    private static List<String> initial(Arguments arguments) {
        String kind = arguments.text(0);
        String owners = switch (kind) {
            case "c" -> "";
            case "r" -> "arwdDxt";
            case "s" -> "rwU";
            case "d" -> "CTc";
            case "f" -> "X";
            case "l", "F", "S", "T" -> "U";
            case "L" -> "rw";
            case "n" -> "UC";
            case "t" -> "C";
            case "p" -> "sA";
            default -> throw SqlState.INTERNAL_ERROR.error("unrecognized objtype abbreviation: " + kind);
        };
        String owner = name(arguments, 1);
        List<String> items = new ArrayList<>();
        if ("dflT".contains(kind)) {
            items.add("=" + owners.replace("C", "") + "/" + owner);
        }
        if (!owners.isEmpty()) {
            items.add(owner + "=" + owners + "/" + owner);
        }
        return items;
    }

    private static String name(Arguments arguments, int index) {
        long role = arguments.integer(index);
        Optional<String> known = arguments.catalog().rights().names().name(role);
        return known.map(name -> name.matches("\\w+") ? name : Sql.name(name).text())
                .orElse(role == 0 ? "" : Long.toString(role));
    }

    private static List<Grant> grants(Arguments arguments, List<Datum> items) {
        Catalog catalog = arguments.catalog();
        List<Grant> grants = new ArrayList<>();
        for (Datum item : items) {
            if (!(item instanceof Datum.Text(String text))) {
                throw SqlState.NULL_VALUE_NOT_ALLOWED.error("ACL arrays must not contain null values");
            }
            Matcher parts = ITEM.matcher(text);
            if (!parts.matches()) {
                throw SqlState.INVALID_TEXT_REPRESENTATION.error("invalid input syntax for type aclitem: \"%s\"", text);
            }
            for (int i = 0; i < LETTERS.length(); i++) {
                int at = parts.group(2).indexOf(LETTERS.charAt(i));
                if (at >= 0) {
                    long grantor = role(catalog, parts.group(3));
                    boolean grantable = parts.group(2).startsWith("*", at + 1);
                    grants.add(new Grant(grantor, role(catalog, parts.group(1)), PRIVILEGES.get(i), grantable));
                }
            }
        }
        return grants;
    }

    private static long role(Catalog catalog, String name) {
        return name.isEmpty() ? 0 : ObjectNames.role(catalog, name.startsWith("\"") ? ObjectNames.single(name) : name);
    }
}
