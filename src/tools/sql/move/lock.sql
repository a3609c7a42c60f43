-- Whoever comes later queues behind a request for a lock. So each try is short, and gives back what
-- it has got before PostgreSQL would end a writer for a deadlock.
DO $lock$
DECLARE
  tables text := current_setting('firn.argument');
  patience int := greatest(500 / cardinality(string_to_array(tables, ', ')), 10);
BEGIN
  -- This one lets readers and writers pass, and waits long enough for autovacuum to give way.
  EXECUTE format('LOCK %s IN SHARE UPDATE EXCLUSIVE MODE', tables);
  FOR try IN 1..30 LOOP
    BEGIN
      PERFORM set_config('lock_timeout', patience::text, true);
      EXECUTE format('LOCK %s', tables);
      RETURN;
    EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
      PERFORM pg_sleep(0.5);
    END;
  END LOOP;
  RAISE lock_not_available USING MESSAGE = format('other transactions kept %s in use', tables);
END
$lock$
