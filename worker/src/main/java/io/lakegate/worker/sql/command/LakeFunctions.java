package io.lakegate.worker.sql.command;

import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** DuckLake's table functions that do more than read. Most are also macros of the lake, without the prefix. */
public final class LakeFunctions {
    /** These commit by themselves, or act at once on files or on the whole worker. */
    static final Set<String> MAINTENANCE = Lexer.words("""
            ducklake_flush_inlined_data ducklake_expire_snapshots ducklake_merge_adjacent_files
            ducklake_rewrite_data_files ducklake_cleanup_old_files ducklake_delete_orphaned_files ducklake_set_option
            merge_adjacent_files set_option""");

    public static final Set<String> ADDING_FILES = Set.of("ducklake_add_data_files");

    public static final Set<String> COMMIT_MESSAGE = Set.of("ducklake_set_commit_message", "set_commit_message");

    public static final Set<String> CHANGING = Stream.of(MAINTENANCE, ADDING_FILES, COMMIT_MESSAGE)
            .flatMap(Set::stream)
            .collect(Collectors.toSet());

    private LakeFunctions() {}

    /** The indexes of the tokens that name one of these functions in a call. */
    public static List<Integer> calls(Source source, Set<String> functions) {
        List<Token> tokens = source.tokens();
        List<Integer> found = new ArrayList<>();
        for (int i = 0; i < tokens.size() - 1; i++) {
            if (tokens.get(i + 1).is("(")
                    && functions.contains(Lexer.fold(tokens.get(i).value()))) {
                found.add(i);
            }
        }
        return found;
    }

    /** Whether the statement changes the lake through a function, whatever its verb. */
    public static boolean changeLake(Source source) {
        return !calls(source, CHANGING).isEmpty();
    }
}
