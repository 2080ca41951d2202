package io.lakegate.worker.sql.builtin.system;

import io.lakegate.worker.reference.ReferenceTable;
import io.lakegate.worker.sql.schema.SystemSources;
import io.lakegate.worker.sql.schema.SystemSources.Lifetime;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The system relations, or the parts of them, that are the same in every database. */
public final class FixedRows {
    /** Brackets mark an array. */
    private static final Map<ReferenceTable, String> COLUMNS = Map.ofEntries(
            Map.entry(ReferenceTable.PG_TYPE, """
                    oid typname typnamespace typowner typlen typbyval typtype typcategory typispreferred typisdefined
                    typdelim typrelid typsubscript typelem typarray typinput typoutput typreceive typsend typmodin
                    typmodout typanalyze typalign typstorage typnotnull typbasetype typtypmod typndims typcollation"""),
            Map.entry(ReferenceTable.PG_PROC, """
                    oid proname pronamespace proowner prolang procost prorows provariadic prosupport prokind prosecdef
                    proleakproof proisstrict proretset provolatile proparallel pronargs pronargdefaults prorettype
                    proargtypes[] proallargtypes[] proargmodes[] proargnames[] proargdefaults prosrc"""),
            Map.entry(ReferenceTable.PG_RANGE, """
                    rngtypid rngsubtype rngmultitypid rngcollation rngsubopc rngcanonical rngsubdiff"""),
            Map.entry(ReferenceTable.PG_AM, "oid amname amhandler amtype"),
            Map.entry(ReferenceTable.PG_COLLATION, """
                    oid collname collnamespace collowner collprovider collisdeterministic collencoding collcollate
                    collctype"""),
            Map.entry(ReferenceTable.PG_LANGUAGE, """
                    oid lanname lanowner lanispl lanpltrusted lanplcallfoid laninline lanvalidator"""),
            Map.entry(ReferenceTable.PG_OPERATOR, """
                    oid oprname oprnamespace oprowner oprkind oprcanmerge oprcanhash oprleft oprright oprresult oprcom
                    oprnegate oprcode oprrest oprjoin"""),
            Map.entry(ReferenceTable.PG_CAST, "oid castsource casttarget castfunc castcontext castmethod"),
            Map.entry(ReferenceTable.PG_AGGREGATE, """
                    aggfnoid aggkind aggnumdirectargs aggtransfn aggfinalfn aggcombinefn aggserialfn aggdeserialfn
                    aggmtransfn aggminvtransfn aggmfinalfn aggfinalextra aggmfinalextra aggfinalmodify aggmfinalmodify
                    aggsortop aggtranstype aggtransspace aggmtranstype aggmtransspace agginitval aggminitval"""),
            Map.entry(ReferenceTable.PG_OPCLASS, """
                    oid opcmethod opcname opcnamespace opcowner opcfamily opcintype opcdefault opckeytype"""),
            Map.entry(ReferenceTable.PG_OPFAMILY, "oid opfmethod opfname opfnamespace opfowner"));

    private FixedRows() {}

    public static void addTo(SystemSources sources) {
        COLUMNS.forEach((table, columns) -> sources.rows(
                table.name().toLowerCase(Locale.ROOT), columns.replace("[]", ""), Lifetime.FIXED, _ -> rows(table)));
        String ofZones = "name abbrev utc_offset is_dst";
        sources.rows("pg_timezone_names", ofZones, Lifetime.STATEMENT, _ -> zones(Duration::ofSeconds));
    }

    static List<String> columnsOf(ReferenceTable table) {
        return List.of(COLUMNS.getOrDefault(table, "").split("\\s+"));
    }

    /** The elements of an array in a reference table, none of which holds a comma. */
    static List<String> elements(String array) {
        String inner = array.length() <= 2 ? "" : array.substring(1, array.length() - 1);
        return inner.isEmpty() ? List.of() : List.of(inner.split(",", -1));
    }

    private static List<@Nullable Object[]> rows(ReferenceTable table) {
        List<String> columns = columnsOf(table);
        List<@Nullable Object[]> rows = new ArrayList<>();
        for (String[] fields : table.rows()) {
            @Nullable Object[] row = new Object[columns.size()];
            for (int i = 0; i < row.length; i++) {
                if (!fields[i].isEmpty()) {
                    row[i] = columns.get(i).endsWith("[]") ? elements(fields[i]) : fields[i];
                }
            }
            rows.add(row);
        }
        return rows;
    }

    static List<@Nullable Object[]> zones(IntFunction<Object> interval) {
        Instant now = Instant.now();
        List<@Nullable Object[]> rows = new ArrayList<>();
        for (String name : ZoneId.getAvailableZoneIds().stream().sorted().toList()) {
            if (name.startsWith("SystemV/")) {
                continue;
            }
            ZoneId zone = ZoneId.of(name);
            ZoneOffset offset = zone.getRules().getOffset(now);
            boolean summer = zone.getRules().isDaylightSavings(now);
            String letters = TimeZone.getTimeZone(zone).getDisplayName(summer, TimeZone.SHORT, Locale.US);
            boolean numeric = letters.matches("GMT[+-].*");
            String abbreviation =
                    numeric ? letters.substring(3).replace(":00", "").replace(":", "") : letters;
            rows.add(new Object[] {name, abbreviation, interval.apply(offset.getTotalSeconds()), summer});
        }
        return rows;
    }
}
