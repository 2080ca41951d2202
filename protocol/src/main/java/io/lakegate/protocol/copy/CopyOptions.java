package io.lakegate.protocol.copy;

import java.nio.charset.Charset;
import java.util.List;

/**
 * The options of a COPY statement, validated, and with the defaults of its format filled in.
 *
 * @param forceQuoteAll whether FORCE_QUOTE was given {@code *}
 */
public record CopyOptions(
        DataFormat format,
        byte delimiter,
        String nullText,
        Header header,
        byte quote,
        byte escape,
        boolean forceQuoteAll,
        List<String> forceQuote,
        List<String> forceNotNull,
        List<String> forceNull,
        Charset encoding,
        boolean freeze) {

    public enum DataFormat {
        TEXT,
        CSV,
        BINARY
    }

    public enum Header {
        ABSENT,
        PRESENT,
        MATCH
    }

    /** Validates as PostgreSQL does; {@code from} tells COPY FROM from COPY TO. */
    public static CopyOptions of(List<CopyOption> options, boolean from) {
        return new OptionRules(options, from).resolve();
    }

    public CopyOptions withForcedColumns(List<String> notNull, List<String> asNull) {
        return new CopyOptions(
                format,
                delimiter,
                nullText,
                header,
                quote,
                escape,
                forceQuoteAll,
                forceQuote,
                notNull,
                asNull,
                encoding,
                freeze);
    }
}
