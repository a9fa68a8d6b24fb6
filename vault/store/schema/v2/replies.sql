-- The number of the last turn that was read for lessons and for steps left open.
ALTER TABLE conversations ADD COLUMN followed INTEGER NOT NULL DEFAULT 0;
