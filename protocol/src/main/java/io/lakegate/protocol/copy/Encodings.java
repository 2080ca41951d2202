package io.lakegate.protocol.copy;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Locale;

/** PostgreSQL's names for character sets. */
final class Encodings {
    private Encodings() {}

    /** Whether the byte after this one is part of the same character, even if it looks like a backslash or a quote. */
    static boolean startsPair(Charset encoding, int first) {
        return switch (encoding.name()) {
            case "windows-31j" -> first > 0x80 && (first < 0xa0 || first >= 0xe0);
            case "Big5", "GBK", "GB18030", "x-windows-949", "x-Johab" -> first > 0x80;
            default -> false;
        };
    }

    static Charset named(String name) {
        String key = name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "").replace("windows", "win");
        return switch (key) {
            // PostgreSQL converts nothing from SQL_ASCII, and still checks that the bytes are valid on the server.
            case "utf8", "unicode", "sqlascii" -> StandardCharsets.UTF_8;
            case "latin1", "latin2", "latin3", "latin4" -> Charset.forName("ISO-8859-" + key.charAt(5));
            case "latin5" -> Charset.forName("ISO-8859-9");
            case "latin7" -> Charset.forName("ISO-8859-13");
            case "latin9" -> Charset.forName("ISO-8859-15");
            case "latin10" -> Charset.forName("ISO-8859-16");
            case "iso88591",
                    "iso88592",
                    "iso88593",
                    "iso88594",
                    "iso88595",
                    "iso88596",
                    "iso88597",
                    "iso88598",
                    "iso88599",
                    "iso885913",
                    "iso885915",
                    "iso885916" -> Charset.forName("ISO-8859-" + key.substring(7));
            case "win1250",
                    "win1251",
                    "win1252",
                    "win1253",
                    "win1254",
                    "win1255",
                    "win1256",
                    "win1257",
                    "win1258",
                    "win874" -> Charset.forName("windows-" + key.substring(3));
            case "win866", "alt" -> Charset.forName("IBM866");
            case "win" -> named("win1251");
            case "abc", "tcvn", "tcvn5712", "vscii" -> named("win1258");
            case "koi8", "koi8r" -> Charset.forName("KOI8-R");
            case "koi8u" -> Charset.forName("KOI8-U");
            case "eucjp" -> Charset.forName("EUC-JP");
            case "euckr" -> Charset.forName("EUC-KR");
            case "euccn" -> Charset.forName("GB2312");
            case "euctw" -> Charset.forName("x-EUC-TW");
            case "sjis", "shiftjis", "mskanji", "win932" -> Charset.forName("windows-31j");
            case "big5", "win950" -> Charset.forName("Big5");
            case "gbk", "win936" -> Charset.forName("GBK");
            case "gb18030" -> Charset.forName("GB18030");
            case "uhc", "win949" -> Charset.forName("x-windows-949");
            case "johab" -> Charset.forName("x-Johab");
            case "shiftjis2004", "latin6", "latin8", "iso885910", "iso885914", "eucjis2004", "muleinternal" ->
                throw new SqlException(
                                SqlState.FEATURE_NOT_SUPPORTED,
                                "COPY does not support the encoding \"%s\"".formatted(name))
                        .withHint("Convert the data to or from UTF-8 on the client, for example with iconv.");
            default ->
                throw new SqlException(
                        SqlState.INVALID_PARAMETER_VALUE,
                        "argument to option \"encoding\" must be a valid encoding name");
        };
    }
}
