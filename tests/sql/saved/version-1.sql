-- firn.next_id() for worker 15 of the namespace default, written by `firn sql`.
-- Apply it to one database only: any other is a copy, and would issue the same ids.
DO $install$
DECLARE
  old record;
BEGIN
  PERFORM pg_advisory_xact_lock(1718186606, 0);
  IF to_regclass('firn.installation') IS NOT NULL THEN
    SELECT * INTO old FROM firn.installation;
    IF old.token NOT IN ('c3f442a2231b6cd842f59b8aedf12eda', 'c3f442a2231b6cd842f59b8aedf12eda') OR old.version > 1 THEN
      RAISE 'this database has another installation of firn, as worker %', old.worker
        USING HINT = 'Run `firn sql install` or `firn sql print` again.';
    END IF;
  END IF;
  IF to_regnamespace('firn') IS NULL THEN
    CREATE SCHEMA firn;
  END IF;

  CREATE OR REPLACE VIEW firn.installation AS
    SELECT 1 AS version, text 'default' AS namespace, text 'time=41,worker=4,sequence=4,tick=1ms,epoch=2020-01-01T00:00:00.000Z' AS layout,
           bigint '15' AS worker, text 'c3f442a2231b6cd842f59b8aedf12eda' AS token;

  -- Sequences hold all of the state. They are outside transactions, so a rollback takes nothing
  -- back, and they reach the log before any row that has used them. Their names belong to one
  -- claim, so that a call which is still running as an earlier worker cannot use them.
  --
  -- An id is (tick, worker, counter - base). The counter gives no value twice, and no tick is opened
  -- twice, so each tick has one base and no id repeats. The clock only chooses the tick.
  CREATE SEQUENCE IF NOT EXISTS firn.counter_c3f442a2231b;
  -- The open tick, placed as in an id, above the low bits of its base.
  CREATE SEQUENCE IF NOT EXISTS firn.tick_c3f442a2231b MINVALUE 0;
  CREATE SEQUENCE IF NOT EXISTS firn.base_c3f442a2231b MINVALUE -1024;
  -- No tick above `highest` has been opened, and none strictly between the ends of the gap.
  CREATE SEQUENCE IF NOT EXISTS firn.highest_c3f442a2231b MINVALUE 0;
  CREATE SEQUENCE IF NOT EXISTS firn.gap_start_c3f442a2231b MINVALUE -1;
  CREATE SEQUENCE IF NOT EXISTS firn.gap_end_c3f442a2231b MINVALUE -1;

  -- An id without its worker, or NULL if the open tick is over, full or far ahead of the clock. The
  -- arguments are read in their order. A tick is published before its base, so it is never the
  -- older of the two. If the base is the older, either their low bits differ, or the counter is by
  -- now too far above it.
  CREATE OR REPLACE FUNCTION firn.id_in_open_tick(base bigint, tick bigint, counter bigint,
                                                  clock bigint)
  RETURNS bigint LANGUAGE plpgsql IMMUTABLE COST 1 AS $function$
  BEGIN
    RETURN CASE
      WHEN (counter - base) >> 4 = 0 AND (tick # base) & 255 = 0
        AND (tick >> 8) - clock BETWEEN 0 AND 1000
      THEN (tick & ~(255::bigint)) | ((counter - base) << 0)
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
      PERFORM pg_advisory_xact_lock(1718186606, 1);
      clock := (date_part('epoch', clock_timestamp()) * 1000 - (1577836800000)) / 1;
      present := floor(clock);
      base := pg_sequence_last_value('firn.base_c3f442a2231b');
      published := pg_sequence_last_value('firn.tick_c3f442a2231b');
      tick := published >> 8;
      -- I1: the claim starts at this tick.
      highest := greatest(pg_sequence_last_value('firn.highest_c3f442a2231b'), 220863440699 - 1);
      gap_start := coalesce(pg_sequence_last_value('firn.gap_start_c3f442a2231b'), -1);
      gap_end := coalesce(pg_sequence_last_value('firn.gap_end_c3f442a2231b'), -1);

      -- A clock that jumped forward and was put right finds the ticks that it passed over unused.
      -- They are taken if they lie nearer to the clock than to the highest tick.
      next_tick := greatest(present, gap_start + 1);
      IF NOT (next_tick < gap_end AND highest - present > 1000
              AND next_tick - present < highest - next_tick) THEN
        next_tick := greatest(present, highest + 1);
      END IF;

      counter := nextval('firn.counter_c3f442a2231b');
      IF tick >= present AND tick < next_tick THEN
        id := firn.id_in_open_tick(base, published, counter, tick) | 240;
        IF id IS NOT NULL THEN
          RAISE SQLSTATE 'FIRN0';
        END IF;
        -- The tick is full. A clock that is behind gains half a tick each time. This cannot use
        -- pg_sleep(), which a step back makes longer by as much, nor wait on a clock that stands.
        FOR turn IN 1..20000 LOOP
          EXIT WHEN (date_part('epoch', clock_timestamp()) * 1000 - (1577836800000)) / 1
            NOT BETWEEN clock AND least(next_tick, clock + 1.5);
        END LOOP;
      END IF;
      IF next_tick >= 2199023255552 THEN
        RAISE 'firn: the time % is past the end of the layout', clock_timestamp()
          USING HINT = 'Check the clock of the database server.';
      END IF;

      -- A crash or a cancellation may come after any of these steps, so each leaves a true state.
      IF next_tick <= highest THEN
        PERFORM setval('firn.gap_start_c3f442a2231b', next_tick);
      ELSE
        next_tick := setval('firn.highest_c3f442a2231b', next_tick);
        -- One gap is kept. The older one counts for less by all the time that has passed since.
        IF next_tick - highest > greatest(1000, gap_end - gap_start - (highest - gap_end)) THEN
          PERFORM setval('firn.gap_end_c3f442a2231b', -1);
          PERFORM setval('firn.gap_start_c3f442a2231b', highest);
          PERFORM setval('firn.gap_end_c3f442a2231b', next_tick);
        END IF;
      END IF;
      -- Ticks start at scattered numbers, so that `id % shards` is even at low rates.
      base := counter - (hashint8(counter) & 3);
      published := setval('firn.tick_c3f442a2231b', (next_tick << 8) | (base & 255));
      base := setval('firn.base_c3f442a2231b', base);
      id := (next_tick << 8) | 240 | ((counter - base) << 0);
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
        pg_sequence_last_value('firn.base_c3f442a2231b'),
        pg_sequence_last_value('firn.tick_c3f442a2231b'),
        nextval('firn.counter_c3f442a2231b'),
        floor((date_part('epoch', clock_timestamp()) * 1000 - (1577836800000)) / 1)::bigint
      ) | 240,
      firn.next_id_in_new_tick())
  $function$;

  CREATE OR REPLACE FUNCTION firn.id_time(id bigint) RETURNS timestamptz
  LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $function$
    SELECT to_timestamp(((id >> 8) * 1 + (1577836800000)) / 1000::float8)
  $function$;

  CREATE OR REPLACE FUNCTION firn.id_worker(id bigint) RETURNS bigint
  LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $function$
    SELECT ((id & 240) >> 4) | (id & 0)
  $function$;

  CREATE OR REPLACE FUNCTION firn.lowest_id(moment timestamptz) RETURNS bigint
  LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE AS $function$
    SELECT least(greatest(floor(
        (extract(epoch FROM moment AT TIME ZONE 'UTC')::numeric * 1000 - (1577836800000)) / 1), 0)
      * (1::bigint << 8), 9223372036854775807)::bigint
  $function$;

  GRANT USAGE ON SCHEMA firn TO PUBLIC;
  GRANT USAGE ON SEQUENCE firn.counter_c3f442a2231b TO PUBLIC;
  GRANT SELECT ON firn.installation, firn.tick_c3f442a2231b, firn.base_c3f442a2231b, firn.highest_c3f442a2231b
    TO PUBLIC;
  GRANT EXECUTE ON FUNCTION firn.next_id(), firn.next_id_in_new_tick(), firn.id_time(bigint),
    firn.id_worker(bigint), firn.lowest_id(timestamptz),
    firn.id_in_open_tick(bigint, bigint, bigint, bigint) TO PUBLIC;
END
$install$;
