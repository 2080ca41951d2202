package io.lakegate.config.yaml;

import io.lakegate.config.ConfigException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.dataformat.yaml.YAMLFactory;
import tools.jackson.dataformat.yaml.YAMLParser;

/** YAML as it was written. Scalars stay text, so that the password 007 and the version 1.10 keep their digits. */
sealed interface Node {
    record Mapping(Map<String, Node> entries) implements Node {}

    record Scalar(String text) implements Node {}

    record Sequence(List<Node> items) implements Node {}

    record Empty() implements Node {}

    static Node parse(String yaml) {
        try (YAMLParser parser = (YAMLParser) new YAMLFactory().createParser(ObjectReadContext.empty(), yaml)) {
            Node root = parser.nextToken() == null ? new Empty() : read(parser, "");
            if (parser.nextToken() != null && !(read(parser, "") instanceof Empty && parser.nextToken() == null)) {
                throw new ConfigException("there is more than one YAML document; remove the \"---\" between them");
            }
            return root;
        } catch (JacksonException e) {
            throw new ConfigException(syntaxError(e, yaml));
        }
    }

    static String child(String path, String key) {
        return path.isEmpty() ? key : path + "." + key;
    }

    private static Node read(YAMLParser parser, String path) {
        if (parser.isCurrentAlias()) {
            throw new ConfigException(path + ": YAML aliases are not supported; quote a value that starts with *");
        }
        return switch (parser.currentToken()) {
            case START_OBJECT -> readMapping(parser, path);
            case START_ARRAY -> {
                List<Node> items = new ArrayList<>();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    items.add(read(parser, path + "[" + items.size() + "]"));
                }
                yield new Sequence(items);
            }
            case VALUE_NULL -> new Empty();
            default -> new Scalar(parser.getString());
        };
    }

    private static Mapping readMapping(YAMLParser parser, String path) {
        Map<String, Node> entries = new LinkedHashMap<>();
        while (parser.nextToken() == JsonToken.PROPERTY_NAME) {
            String key = parser.currentName();
            int line = parser.currentTokenLocation().getLineNr();
            parser.nextToken();
            if (entries.put(key, read(parser, child(path, key))) != null) {
                throw new ConfigException(
                        "%s: given twice, the second time on line %d".formatted(child(path, key), line));
            }
        }
        return new Mapping(entries);
    }

    // The parser's own message quotes the line, which may hold a password.
    private static String syntaxError(JacksonException e, String yaml) {
        if (!(e.getCause() instanceof MarkedYamlEngineException marked)) {
            return "not valid YAML: " + e.getOriginalMessage();
        }
        int line = marked.getProblemMark().map(mark -> mark.getLine()).orElse(0);
        boolean hasReference = yaml.lines().skip(line).limit(1).anyMatch(text -> text.contains(" ${"));
        return "line %d is not valid YAML: %s%s"
                .formatted(line + 1, marked.getProblem(), hasReference ? "; put ${...} in quotes" : "");
    }
}
