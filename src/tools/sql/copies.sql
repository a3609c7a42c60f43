  -- A mark has a fingerprint in its lower half. Its upper half is a count, which rises at the one
  -- event that may change the fingerprint in the original: pg_upgrade for the cluster, and a
  -- promotion for the files.
  CREATE OR REPLACE FUNCTION firn.marks(OUT identity text, OUT database bigint, OUT cluster bigint,
                                        OUT files bigint)
  LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $function$
  DECLARE
    database_oid oid := (SELECT oid FROM pg_database WHERE datname = current_database());
    system_id bigint;
    timeline bigint;
    backup text;
  BEGIN
    -- A hosted service may withhold any of these three.
    IF has_function_privilege('public', 'pg_control_system()', 'EXECUTE') THEN
      system_id := (pg_control_system()).system_identifier;
    END IF;
    BEGIN
      timeline := ('x' || left(pg_walfile_name(pg_current_wal_lsn()), 8))::bit(32)::bigint;
      backup := pg_read_file('backup_label.old', 0, 4096, true);
    EXCEPTION WHEN insufficient_privilege OR feature_not_supported
        OR object_not_in_prerequisite_state THEN
    END;
    identity := concat_ws('-', 'postgresql', system_id, database_oid);
    database := hashtext(database_oid || ' ' || 'firn.database_@claim@'::regclass::oid) & 4294967295;
    cluster := (current_setting('server_version_num')::bigint / 10000 << 32)
      | (hashtext(concat(system_id)) & 4294967295);
    files := coalesce((timeline << 32) | (hashtext(concat_ws(' ', current_setting('port'),
      current_setting('cluster_name'), backup)) & 4294967295), 0);
  END
  $function$;

  -- Why this is not the database that the number belongs to, or NULL.
  CREATE OR REPLACE FUNCTION firn.sign_of_copy() RETURNS text
  LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $function$
    SELECT CASE
      WHEN noted.database IS NULL THEN 'it was made from the script or schema of another'
      WHEN noted.database <> here.database THEN 'it was made from a dump or a template'
      WHEN noted.cluster >> 32 < here.cluster >> 32 THEN NULL
      WHEN noted.cluster <> here.cluster THEN 'it is in another cluster'
      -- After a clean stop nothing tells a copy from a server whose settings were changed.
      WHEN noted.checked IS NULL AND noted.files >> 32 = here.files >> 32
        AND noted.files <> here.files THEN 'it was started from a base backup or a snapshot'
    END
    FROM firn.marks() here, (
      SELECT pg_sequence_last_value('firn.database_@claim@') AS database,
             pg_sequence_last_value('firn.cluster_@claim@') AS cluster,
             pg_sequence_last_value('firn.files_@claim@') AS files,
             pg_sequence_last_value('firn.checked_@claim@') AS checked) noted
  $function$;

  -- Differs between any two databases, and after every start. It is far cheaper than the marks.
  CREATE OR REPLACE FUNCTION firn.run_mark() RETURNS bigint LANGUAGE plpgsql AS $function$
  BEGIN
    RETURN hashint8extended((date_part('epoch', pg_postmaster_start_time()) * 1e6)::bigint,
        (oid::bigint << 32) | 'firn.database_@claim@'::regclass::bigint) & 9223372036854775807
      FROM pg_database WHERE datname = current_database();
  END
  $function$;

  -- This and the next have their caller's rights, and only the owner may set the sequences.
  CREATE OR REPLACE FUNCTION firn.note_marks() RETURNS void
  LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $function$
    SELECT setval('firn.files_@claim@', files), setval('firn.cluster_@claim@', cluster),
           setval('firn.database_@claim@', database) FROM firn.marks();
    SELECT setval('firn.checked_@claim@', firn.run_mark());
  $function$;

  CREATE OR REPLACE FUNCTION firn.replace_original() RETURNS void
  LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $function$
  DECLARE
    -- The original may have gone on until now, by a clock that is ahead of this one.
    used bigint := floor(@clock@) + @reserve@ + @max_skew@;
  BEGIN
    IF firn.sign_of_copy() IS NULL THEN
      RETURN;
    END IF;
    PERFORM pg_advisory_xact_lock(@lock@, 1);
    PERFORM setval('firn.open_@claim@', -1), setval('firn.reserved_@claim@', -1),
      setval('firn.gap_start_@claim@',
             greatest(used, pg_sequence_last_value('firn.gap_start_@claim@'))),
      setval('firn.highest_@claim@',
             greatest(used, pg_sequence_last_value('firn.highest_@claim@')));
    PERFORM firn.note_marks();
  END
  $function$;
