-- firn.next_id() for worker @worker@ of the namespace @namespace@, written by `firn sql`.
-- Apply it to one database only: any other is a copy, and would issue the same ids.
DO $install$
DECLARE
  old record;
BEGIN
  PERFORM pg_advisory_xact_lock(@lock@, 0);
  IF to_regclass('firn.installation') IS NOT NULL THEN
    SELECT * INTO old FROM firn.installation;
    IF old.token NOT IN ('@token@', '@replaced_token@') OR old.version > @version@ THEN
      RAISE 'this database has another installation of firn, as worker %', old.worker
        USING HINT = 'Run `firn sql install` or `firn sql print` again.';
    END IF;
  END IF;
  IF to_regnamespace('firn') IS NULL THEN
    CREATE SCHEMA firn;
  END IF;

  CREATE OR REPLACE VIEW firn.installation AS
    SELECT @version@ AS version, text '@namespace@' AS namespace, text '@layout@' AS layout,
           bigint '@worker@' AS worker, text '@token@' AS token;

  -- Sequences hold all of the state. They are outside transactions, so a rollback takes nothing
  -- back, and they reach the log before any row that has used them. Their names belong to one
  -- claim, so that a call which is still running as an earlier worker cannot use them.
  --
  -- An id is (tick, worker, counter - base). The counter gives no value twice, and no tick is opened
  -- twice, so each tick has one base and no id repeats. The clock only chooses the tick.
  CREATE SEQUENCE IF NOT EXISTS firn.counter_@claim@;
  -- The open tick, placed as in an id, above the low bits of its base.
  CREATE SEQUENCE IF NOT EXISTS firn.tick_@claim@ MINVALUE 0;
  CREATE SEQUENCE IF NOT EXISTS firn.base_@claim@ MINVALUE -1024;
  -- No tick above `highest` has been opened, and none strictly between the ends of the gap.
  CREATE SEQUENCE IF NOT EXISTS firn.highest_@claim@ MINVALUE 0;
  CREATE SEQUENCE IF NOT EXISTS firn.gap_start_@claim@ MINVALUE -1;
  CREATE SEQUENCE IF NOT EXISTS firn.gap_end_@claim@ MINVALUE -1;

  -- An id without its worker, or NULL if the open tick is over, full or far ahead of the clock. The
  -- arguments are read in their order. A tick is published before its base, so it is never the
  -- older of the two. If the base is the older, either their low bits differ, or the counter is by
  -- now too far above it.
  CREATE OR REPLACE FUNCTION firn.id_in_open_tick(base bigint, tick bigint, counter bigint,
                                                  clock bigint)
  RETURNS bigint LANGUAGE plpgsql IMMUTABLE COST 1 AS $function$
  BEGIN
    RETURN CASE
      WHEN (counter - base) >> @sequence_bits@ = 0 AND (tick # base) & @below_time@ = 0
        AND (tick >> @time_shift@) - clock BETWEEN 0 AND @slack@
      THEN (tick & ~(@below_time@::bigint)) | ((counter - base) << @sequence_shift@)
    END;
  END
  $function$;

  -- For next_id(), when the open tick is over or full. Callers need no right to set the sequences.
  -- At the default cost, the planner would spend longer on compiling a load than that saves.
  CREATE OR REPLACE FUNCTION firn.next_id_in_new_tick() RETURNS bigint
  LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp COST 1 AS $function$
  DECLARE
    clock float8;
    present bigint;
    base bigint;
    published bigint;
    tick bigint;
    highest bigint;
    gap_start bigint;
    gap_end bigint;
    next_tick bigint;
    counter bigint;
    id bigint;
  BEGIN
    -- The lock is this block's. The block always ends in an error, its own or a cancellation, and
    -- PostgreSQL then frees the lock at once, however long the caller's transaction goes on.
    BEGIN
      PERFORM pg_advisory_xact_lock(@lock@, 1);
      clock := (date_part('epoch', clock_timestamp()) * 1000 - @epoch_ms@) / @tick_ms@;
      present := floor(clock);
      base := pg_sequence_last_value('firn.base_@claim@');
      published := pg_sequence_last_value('firn.tick_@claim@');
      tick := published >> @time_shift@;
      -- I1: the claim starts at this tick.
      highest := greatest(pg_sequence_last_value('firn.highest_@claim@'), @first_tick@ - 1);
      gap_start := coalesce(pg_sequence_last_value('firn.gap_start_@claim@'), -1);
      gap_end := coalesce(pg_sequence_last_value('firn.gap_end_@claim@'), -1);

      -- A clock that jumped forward and was put right finds the ticks that it passed over unused.
      -- They are taken if they lie nearer to the clock than to the highest tick.
      next_tick := greatest(present, gap_start + 1);
      IF NOT (next_tick < gap_end AND highest - present > @slack@
              AND next_tick - present < highest - next_tick) THEN
        next_tick := greatest(present, highest + 1);
      END IF;

      counter := nextval('firn.counter_@claim@');
      IF tick >= present AND tick < next_tick THEN
        id := firn.id_in_open_tick(base, published, counter, tick) | @worker_bits@;
        IF id IS NOT NULL THEN
          RAISE SQLSTATE 'FIRN0';
        END IF;
        -- The tick is full. A clock that is behind gains half a tick each time. This cannot use
        -- pg_sleep(), which a step back makes longer by as much, nor wait on a clock that stands.
        FOR turn IN 1..@most_turns@ LOOP
          EXIT WHEN (date_part('epoch', clock_timestamp()) * 1000 - @epoch_ms@) / @tick_ms@
            NOT BETWEEN clock AND least(next_tick, clock + 1.5);
        END LOOP;
      END IF;
      IF next_tick >= @tick_count@ THEN
        RAISE 'firn: the time % is past the end of the layout', clock_timestamp()
          USING HINT = 'Check the clock of the database server.';
      END IF;

      -- A crash or a cancellation may come after any of these steps, so each leaves a true state.
      IF next_tick <= highest THEN
        PERFORM setval('firn.gap_start_@claim@', next_tick);
      ELSE
        next_tick := setval('firn.highest_@claim@', next_tick);
        -- One gap is kept. The older one counts for less by all the time that has passed since.
        IF next_tick - highest > greatest(@slack@, gap_end - gap_start - (highest - gap_end)) THEN
          PERFORM setval('firn.gap_end_@claim@', -1);
          PERFORM setval('firn.gap_start_@claim@', highest);
          PERFORM setval('firn.gap_end_@claim@', next_tick);
        END IF;
      END IF;
      -- Ticks start at scattered numbers, so that `id % shards` is even at low rates.
      base := counter - (hashint8(counter) & @spread_mask@);
      published := setval('firn.tick_@claim@', (next_tick << @time_shift@) | (base & @below_time@));
      base := setval('firn.base_@claim@', base);
      id := (next_tick << @time_shift@) | @worker_bits@ | ((counter - base) << @sequence_shift@);
      RAISE SQLSTATE 'FIRN0';
    EXCEPTION WHEN SQLSTATE 'FIRN0' THEN
      RETURN id;
    END;
  END
  $function$;

  -- The planner puts this expression in place of the call. Within a tick it takes no lock.
  CREATE OR REPLACE FUNCTION firn.next_id() RETURNS bigint LANGUAGE sql AS $function$
    SELECT coalesce(
      firn.id_in_open_tick(
        pg_sequence_last_value('firn.base_@claim@'),
        pg_sequence_last_value('firn.tick_@claim@'),
        nextval('firn.counter_@claim@'),
        floor((date_part('epoch', clock_timestamp()) * 1000 - @epoch_ms@) / @tick_ms@)::bigint
      ) | @worker_bits@,
      firn.next_id_in_new_tick())
  $function$;

  CREATE OR REPLACE FUNCTION firn.id_time(id bigint) RETURNS timestamptz
  LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $function$
    SELECT to_timestamp(((id >> @time_shift@) * @tick_ms@ + @epoch_ms@) / 1000::float8)
  $function$;

  CREATE OR REPLACE FUNCTION firn.id_worker(id bigint) RETURNS bigint
  LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $function$
    SELECT ((id & @upper_worker_mask@) >> @sequence_bits@) | (id & @lower_worker_mask@)
  $function$;

  CREATE OR REPLACE FUNCTION firn.lowest_id(moment timestamptz) RETURNS bigint
  LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE AS $function$
    SELECT least(greatest(floor(
        (extract(epoch FROM moment AT TIME ZONE 'UTC')::numeric * 1000 - @epoch_ms@) / @tick_ms@), 0)
      * (1::bigint << @time_shift@), 9223372036854775807)::bigint
  $function$;

  GRANT USAGE ON SCHEMA firn TO PUBLIC;
  GRANT USAGE ON SEQUENCE firn.counter_@claim@ TO PUBLIC;
  GRANT SELECT ON firn.installation, firn.tick_@claim@, firn.base_@claim@, firn.highest_@claim@
    TO PUBLIC;
  GRANT EXECUTE ON FUNCTION firn.next_id(), firn.next_id_in_new_tick(), firn.id_time(bigint),
    firn.id_worker(bigint), firn.lowest_id(timestamptz),
    firn.id_in_open_tick(bigint, bigint, bigint, bigint) TO PUBLIC;
END
$install$
