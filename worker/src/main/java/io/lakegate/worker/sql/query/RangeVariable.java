package io.lakegate.worker.sql.query;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.remedy.Barriers;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A named item of a FROM clause, with its columns. */
public record RangeVariable(String name, List<Output> columns, List<Output> hidden, Knowledge knowledge) {
    public enum Knowledge {
        /** These are all its columns. */
        EXACT,
        /** DuckDB described it. It matches names in any letter case, and may have hidden columns. */
        DESCRIBED,
        /** Only DuckDB will know. */
        NONE
    }

    /** A range whose columns DuckDB knows by {@link #engineNames}. */
    static RangeVariable of(String name, List<SqlType.Field> fields, Knowledge knowledge) {
        return new RangeVariable(name, references(name, fields), List.of(), knowledge);
    }

    public static RangeVariable of(String name, List<SqlType.Field> fields) {
        return of(name, fields, Knowledge.EXACT);
    }

    public static List<Output> references(String range, List<SqlType.Field> fields) {
        List<Sql> names = engineNames(fields.stream().map(SqlType.Field::name).toList());
        List<Output> columns = new ArrayList<>();
        for (int i = 0; i < fields.size(); i++) {
            SqlType.Field field = fields.get(i);
            columns.add(new Output(
                    field.name(),
                    Value.ofColumn(Sql.of("$1.$2", Sql.name(range), names.get(i)), field.type()),
                    field.origin()));
        }
        return columns;
    }

    /** PostgreSQL lets two columns have one name, or names that differ in case alone, and DuckDB does not. */
    static List<Sql> engineNames(List<String> names) {
        Set<String> taken = new HashSet<>();
        List<Sql> unique = new ArrayList<>();
        for (String name : names) {
            String candidate = name;
            while (!taken.add(Lexer.fold(candidate))) {
                candidate += ":" + unique.size();
            }
            unique.add(Sql.name(candidate));
        }
        return unique;
    }

    /**
     * With the columns of these types hidden from the scan. DuckDB rounds a filter's constant to the type that a file
     * has, so over files of integers {@code x > 1.6} would become {@code x > 2}.
     */
    public RangeVariable unfiltered(Set<BaseType> widened) {
        if (widened.isEmpty()) {
            return this;
        }
        List<Output> outputs = new ArrayList<>(columns);
        outputs.replaceAll(
                each -> widened.stream().anyMatch(each.type()::is) ? each.with(Barriers.hidden(each.value())) : each);
        return new RangeVariable(name, outputs, hidden, knowledge);
    }

    /** What follows the item in DuckDB's FROM clause, so that it has this name and these columns. */
    Sql alias() {
        List<Sql> names = Output.engineNames(columns);
        return Sql.of(names.isEmpty() ? " AS $1" : " AS $1($2)", Sql.name(name), Sql.list(names));
    }
}
