package io.lakegate.worker.rows;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.output.BinaryForms;
import io.lakegate.protocol.value.output.Digits;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.Vector;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;

/** Integers of every width, and decimals, which DuckDB stores as integers. */
final class NumberWriter implements ValueWriter {
    private final DuckType.Id storage;
    private final int scale;
    private final BaseType shown;
    private final boolean text;

    /** Whether each value fits both a long and the shown type. */
    private final boolean alwaysFits;

    NumberWriter(DuckType stored, BaseType shown, Format format) {
        this.shown = shown;
        storage = stored instanceof DuckType.Decimal decimal ? decimal.storage() : stored.id();
        scale = stored instanceof DuckType.Decimal decimal ? decimal.scale() : 0;
        text = format == Format.TEXT;
        BaseType own = ColumnTypes.of(DuckType.of(storage)).base();
        alwaysFits = own != BaseType.NUMERIC && (shown == own || shown == BaseType.NUMERIC);
    }

    @Override
    public void write(Vector values, int row, WireBuffer out) {
        out.resize(put(values, row, out.reserve(Digits.NUMBER_ROOM), out.size()));
    }

    /** Writes a batch of rows. What lies under a NULL may be written too, which spares the loop a branch. */
    void putAll(Vector values, Batch batch, byte[] out) {
        int from = batch.from();
        int count = batch.count();
        int[] starts = batch.starts();
        int[] ends = batch.ends();
        if (!alwaysFits) {
            for (int i = 0; i < count; i++) {
                ends[i] = values.isNull(from + i) ? 0 : put(values, from + i, out, starts[i]);
            }
            return;
        }
        long[] numbers = batch.numbers();
        if (storage == DuckType.Id.BIGINT) {
            values.copyLongs(from, count, numbers);
        } else {
            for (int i = 0; i < count; i++) {
                numbers[i] = low(values, from + i);
            }
        }
        if (text) {
            Digits.decimals(out, starts, ends, numbers, count, scale);
            return;
        }
        for (int i = 0; i < count; i++) {
            ends[i] = putBinary(out, starts[i], numbers[i]);
        }
    }

    private int put(Vector values, int row, byte[] out, int at) {
        long value = low(values, row);
        if (!alwaysFits) {
            long high = high(values, row, value);
            if (high != value >> 63 || (storage == DuckType.Id.UHUGEINT && high != 0)) {
                return putWide(out, at, high, value);
            }
            value = narrowed(value);
        }
        return text ? Digits.decimal(out, at, value, scale) : putBinary(out, at, value);
    }

    private int putBinary(byte[] out, int at, long value) {
        return switch (shown) {
            case INT2 -> BinaryForms.int2(out, at, (int) value);
            case INT4, OID -> BinaryForms.int4(out, at, (int) value);
            case INT8 -> BinaryForms.int8(out, at, value);
            default -> BinaryForms.numeric(out, at, value, scale);
        };
    }

    private int putWide(byte[] out, int at, long high, long low) {
        if (shown != BaseType.NUMERIC) {
            throw outOfRange();
        }
        byte[] bits = ByteBuffer.allocate(16).putLong(high).putLong(low).array();
        BigDecimal value =
                new BigDecimal(storage == DuckType.Id.UHUGEINT ? new BigInteger(1, bits) : new BigInteger(bits), scale);
        return text ? Digits.ascii(out, at, value.toPlainString()) : BinaryForms.numeric(out, at, value);
    }

    private long low(Vector values, int row) {
        if (storage == DuckType.Id.BIGINT) {
            return values.getLong(row);
        }
        return storage == DuckType.Id.INTEGER ? values.getInt(row) : otherLow(values, row);
    }

    private long otherLow(Vector values, int row) {
        return switch (storage) {
            case TINYINT -> values.getByte(row);
            case UTINYINT -> values.getByte(row) & 0xFF;
            case SMALLINT -> values.getShort(row);
            case USMALLINT -> values.getShort(row) & 0xFFFF;
            case UINTEGER -> Integer.toUnsignedLong(values.getInt(row));
            case UBIGINT -> values.getLong(row);
            case HUGEINT, UHUGEINT -> values.getLow(row);
            default -> throw new IllegalStateException(storage + " is not stored as an integer");
        };
    }

    private long high(Vector values, int row, long low) {
        return switch (storage) {
            case HUGEINT, UHUGEINT -> values.getHigh(row);
            case UBIGINT -> 0;
            default -> low >> 63;
        };
    }

    private long narrowed(long value) {
        boolean fits = switch (shown) {
            case INT2 -> value == (short) value;
            case INT4 -> value == (int) value;
            // PostgreSQL reads a negative integer as the oid with the same bits.
            case OID -> value == (int) value || value >>> 32 == 0;
            default -> true;
        };
        if (!fits) {
            throw outOfRange();
        }
        return shown == BaseType.OID ? value & 0xFFFFFFFFL : value;
    }

    private SqlException outOfRange() {
        return SqlState.NUMERIC_VALUE_OUT_OF_RANGE.error(shown.sqlName() + " out of range");
    }
}
