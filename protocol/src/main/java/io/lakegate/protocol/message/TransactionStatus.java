package io.lakegate.protocol.message;

/** The state that ReadyForQuery reports. */
public enum TransactionStatus {
    IDLE('I'),
    IN_TRANSACTION('T'),
    FAILED('E');

    private final char letter;

    TransactionStatus(char letter) {
        this.letter = letter;
    }

    public char letter() {
        return letter;
    }

    public static TransactionStatus withLetter(int letter) {
        for (TransactionStatus status : values()) {
            if (status.letter == letter) {
                return status;
            }
        }
        throw new IllegalArgumentException("no transaction status " + letter);
    }
}
