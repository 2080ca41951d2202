package io.lakegate.it.bench;

/** A fast wrong answer is not a result. */
final class Answers {
    private Answers() {}

    static void expect(Object expected, Object actual) {
        if (!expected.equals(actual)) {
            throw new AssertionError("wrong answer: %s instead of %s".formatted(actual, expected));
        }
    }
}
