DO $$
BEGIN
    IF NOT EXISTS (SELECT 1 FROM pg_constraint WHERE conname = 'not_negative') THEN
        ALTER TABLE "Order" ADD CONSTRAINT not_negative CHECK (amount >= 0);
    END IF;
END $$;
