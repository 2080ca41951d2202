package io.lakegate.config.yaml;

import io.lakegate.config.ConfigException;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What values can refer to: the folder that relative paths start from, and the environment. */
record Source(Path folder, Map<String, String> environment) {
    private static final int LARGEST_FILE = 3 << 20;
    private static final Pattern REFERENCE = Pattern.compile("\\$\\$\\{|\\$\\{(\\w++)(?::([^}]*+))?(})?");

    /** Replaces each reference once. What a variable or file holds is not searched for more. */
    String expand(String value) {
        return REFERENCE.matcher(value).replaceAll(reference -> Matcher.quoteReplacement(resolve(reference)));
    }

    private String resolve(MatchResult reference) {
        String kind = reference.group(1);
        if (kind == null) {
            return "${";
        }
        String name = reference.group(2);
        boolean whole = name != null && reference.group(3) != null;
        if (whole && kind.equals("env")) {
            String value = environment.get(name);
            if (value == null) {
                throw new ConfigException("the environment variable %s is not set".formatted(name));
            }
            return value;
        }
        if (whole && kind.equals("file")) {
            return read(path(name)).replaceFirst("[\r\n]++\\z", "");
        }
        throw new ConfigException("a reference is ${env:NAME} or ${file:PATH}; write $${ for the text ${ itself");
    }

    Path path(String text) {
        if (text.matches("(?s)\\w+://.*")) {
            throw new ConfigException("expected a path on this machine, not a URL");
        }
        if (text.startsWith("~/")) {
            throw new ConfigException("~ is not expanded; write ${env:HOME} for the home folder");
        }
        try {
            return folder.resolve(text).normalize();
        } catch (InvalidPathException e) {
            throw new ConfigException("not a path: " + e.getReason());
        }
    }

    static String read(Path file) {
        try {
            if (Files.size(file) > LARGEST_FILE) {
                throw new ConfigException("%s is larger than %d MB".formatted(file, LARGEST_FILE >> 20));
            }
            return Files.readString(file).replaceFirst("^\uFEFF", "");
        } catch (NoSuchFileException e) {
            throw new ConfigException("there is no file " + file);
        } catch (AccessDeniedException e) {
            throw new ConfigException("no permission to read " + file);
        } catch (CharacterCodingException e) {
            throw new ConfigException(file + " is not UTF-8 text; save it as UTF-8");
        } catch (IOException e) {
            throw new ConfigException("cannot read %s: %s".formatted(file, e.getMessage()));
        }
    }

    @Override
    public String toString() {
        return folder.toString();
    }
}
