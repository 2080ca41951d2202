package io.lakegate.protocol.value.input;

import io.lakegate.protocol.value.ValueStyle.DateOrder;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;

/** Collects a date's year, month and day. What a number means depends on those before it, and on the DateOrder. */
final class DateParts {
    private static final int UNSET = Integer.MIN_VALUE;

    private final DateTimeText source;
    private final DateOrder order;
    private int year = UNSET;
    private int month = UNSET;
    private int day = UNSET;
    private int dayOfYear = UNSET;
    private boolean monthIsWord;
    private boolean shortYear;

    DateParts(DateTimeText source, DateOrder order) {
        this.source = source;
        this.order = order;
    }

    boolean isEmpty() {
        return year == UNSET && month == UNSET && day == UNSET;
    }

    boolean hasMonthAndDay() {
        return month != UNSET && day != UNSET;
    }

    boolean isComplete() {
        return year != UNSET && hasMonthAndDay();
    }

    void set(LocalDate date) {
        require(isEmpty());
        year = date.getYear();
        month = date.getMonthValue();
        day = date.getDayOfMonth();
    }

    /** YYYYMMDD or YYMMDD. */
    void setRunTogether(String digits) {
        require(isEmpty());
        int yearLength = digits.length() - 4;
        year = integer(digits.substring(0, yearLength));
        month = integer(digits.substring(yearLength, yearLength + 2));
        day = integer(digits.substring(yearLength + 2));
        shortYear = yearLength == 2;
    }

    /** Such as 2030-01-02, 1/2/30 or 02-jan-2030. */
    void addJoined(String text) {
        List<String> parts = Arrays.stream(text.split("[^a-z0-9]+|(?<=[a-z])(?=\\d)|(?<=\\d)(?=[a-z])", -1))
                .filter(part -> !part.isEmpty())
                .toList();
        for (String part : parts) {
            if (Ascii.isLetter(part.charAt(0))) {
                require(month == UNSET && DateWords.month(part) > 0);
                addMonthWord(DateWords.month(part));
            }
        }
        parts.stream().filter(part -> Ascii.isDigit(part.charAt(0))).forEach(this::addNumber);
        require(isComplete());
    }

    void addMonthWord(int value) {
        if (month != UNSET) {
            // In "2 Jan", the number was first taken for a month.
            require(!monthIsWord && day == UNSET && month >= 1 && month <= 31);
            day = month;
        }
        month = value;
        monthIsWord = true;
    }

    void addNumber(String digits) {
        int value = integer(digits);
        boolean longNumber = digits.length() >= 3;
        require(!isComplete() && (year == UNSET || day == UNSET));
        if (year != UNSET && month == UNSET) {
            if (digits.length() == 3 && value >= 1 && value <= 366) {
                dayOfYear = value;
                month = 1;
                day = 1;
            } else {
                month = value;
            }
        } else if (year != UNSET) {
            if (monthIsWord && longNumber && shortYear) {
                day = year;
                setYear(value, true);
            } else {
                day = value;
            }
        } else if (day != UNSET) {
            if (month == UNSET) {
                month = value;
            } else {
                setYear(value, longNumber);
            }
        } else if ((month == UNSET || monthIsWord) && (longNumber || order == DateOrder.YMD)) {
            setYear(value, longNumber);
        } else if (month != UNSET || order == DateOrder.DMY) {
            day = value;
        } else {
            month = value;
        }
    }

    private void setYear(int value, boolean longNumber) {
        year = value;
        shortYear = !longNumber;
    }

    /** Days since 2000-01-01. */
    long days(boolean beforeChrist) {
        if (year == 0 && (beforeChrist || !shortYear)) {
            throw source.fieldOverflow();
        }
        if ((month != UNSET && (month < 1 || month > 12)) || (day != UNSET && (day < 1 || day > 31))) {
            throw source.fieldOverflow().withHint("Perhaps you need a different \"datestyle\" setting.");
        }
        require(isComplete());
        long fullYear = year;
        if (beforeChrist) {
            fullYear = 1L - year;
        } else if (shortYear) {
            fullYear += year < 70 ? 2000 : 1900;
        }
        if (day > Calendar.monthLength(fullYear, month)) {
            throw source.fieldOverflow();
        }
        return Calendar.days(fullYear, month, day) + (dayOfYear == UNSET ? 0 : dayOfYear - 1);
    }

    private int integer(String digits) {
        return (int) source.number(digits, Integer.MAX_VALUE);
    }

    private void require(boolean sound) {
        if (!sound) {
            throw source.badFormat();
        }
    }
}
