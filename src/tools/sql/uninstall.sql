DO $uninstall$
DECLARE
  sequence regclass;
  users text;
BEGIN
  PERFORM set_config('lock_timeout', '10s', true);
  PERFORM pg_advisory_xact_lock(@lock@, 0);
  BEGIN
    DROP FUNCTION firn.next_id(), firn.next_id_in_new_tick(), firn.id_time(bigint),
      firn.id_worker(bigint), firn.lowest_id(timestamptz),
      firn.id_in_open_tick(bigint, bigint, bigint, bigint);
  EXCEPTION WHEN dependent_objects_still_exist THEN
    GET STACKED DIAGNOSTICS users = PG_EXCEPTION_DETAIL;
    RAISE 'firn is still in use, so nothing was removed: %', replace(users, E'\n', '; ');
  END;
  DROP VIEW firn.installation;
  FOR sequence IN
    SELECT oid FROM pg_class
    WHERE relnamespace = 'firn'::regnamespace AND relkind = 'S'
      AND relname ~ '^(counter|tick|base|highest|gap_start|gap_end)_[0-9a-f]{12}$'
  LOOP
    EXECUTE format('DROP SEQUENCE %s', sequence);
  END LOOP;
  BEGIN
    DROP SCHEMA firn;
  EXCEPTION WHEN dependent_objects_still_exist OR insufficient_privilege THEN
    -- It holds other things too, or is somebody else's.
  END;
END
$uninstall$
