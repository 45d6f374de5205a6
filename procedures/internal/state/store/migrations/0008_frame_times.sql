-- +goose Up
-- Frame times by the minute. The figures are NULL where no frame was timed.
ALTER TABLE trends ADD COLUMN frames INTEGER NOT NULL DEFAULT 0;
ALTER TABLE trends ADD COLUMN frame_p50_ms REAL;
ALTER TABLE trends ADD COLUMN frame_p99_ms REAL;
ALTER TABLE trends ADD COLUMN frame_max_ms REAL;
ALTER TABLE trends ADD COLUMN hitches INTEGER;
