package io.lakegate.config;

import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.util.Map;
import java.util.Properties;

/** The small records that Lakegate stores for itself: Java properties, with a format number. */
public final class StoredFields {
    private static final String FORMAT = "1";

    private final Properties fields;

    private StoredFields(Properties fields) {
        this.fields = fields;
    }

    public static String write(Map<String, ?> values) throws IOException {
        Properties fields = new Properties();
        fields.setProperty("format", FORMAT);
        values.forEach((name, value) -> fields.setProperty(name, value.toString()));
        StringWriter text = new StringWriter();
        fields.store(text, null);
        return text.toString();
    }

    /** The source is for the message that refuses another release's format. */
    public static StoredFields read(String text, Object source) throws IOException {
        Properties fields = new Properties();
        fields.load(new StringReader(text));
        if (!FORMAT.equals(fields.getProperty("format"))) {
            throw new IOException(
                    "%s has format %s, and this Lakegate reads %s; it is damaged, or needs a newer release"
                            .formatted(source, fields.getProperty("format"), FORMAT));
        }
        return new StoredFields(fields);
    }

    /** Empty if the field is absent. */
    public String text(String name) {
        return fields.getProperty(name, "");
    }

    /** Zero if the field is absent. */
    public long number(String name) {
        return Long.parseLong(fields.getProperty(name, "0"));
    }
}
