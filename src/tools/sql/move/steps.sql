-- The statements of the move, in their order. There are none if it has been done.
, old_sequence AS (
  SELECT *, format('%s.%I', relnamespace::regnamespace, relname) AS name,
    format('%s.firn_old_sequence', relnamespace::regnamespace) AS new_name
  FROM key JOIN pg_class ON oid = sequence JOIN pg_sequence ON seqrelid = sequence
),
-- What the move makes gets the owner and the rights of what it stands for, so backups go on.
successors (kind, name, owner, rights, privileges) AS (
  SELECT 'SEQUENCE', name, relowner, relacl, '{SELECT, USAGE, UPDATE}'::text[] FROM old_sequence
  UNION ALL
  SELECT 'TABLE', old_keys, relowner, relacl, '{SELECT}' FROM wish, key WHERE renumbered
),
steps (stage, statement) AS (
  SELECT stage, statement FROM wish, key, times, LATERAL (VALUES
    (10, format('CREATE TABLE %s (old_id bigint NOT NULL, new_id bigint NOT NULL)', old_keys)),
    -- The command does this step itself.
    (11, format('-- Fill it with an id for each row, which carries the time in %I.', times.attname)),
    (12, format('ALTER TABLE %s ADD PRIMARY KEY (old_id)', old_keys)),
    (13, format('CREATE FUNCTION pg_temp.new_key(bigint) RETURNS bigint STABLE STRICT '
                'RETURN coalesce((SELECT new_id FROM %s WHERE old_id = $1), $1)', old_keys)),
    (41, 'DROP FUNCTION pg_temp.new_key')) own (stage, statement)
  WHERE renumbered
  UNION ALL
  SELECT 20, format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname)
  FROM foreign_keys
  UNION ALL
  SELECT 21, format('ALTER TABLE %s ALTER %I DROP IDENTITY', root::regclass, attname)
  FROM key WHERE is_identity
  UNION ALL
  SELECT 22, format('ALTER TABLE %s ALTER %I SET DEFAULT firn.next_id()', root::regclass, attname)
  FROM key WHERE NOT moved
  -- A twin takes the sequence's place. Programs that draw from it by name go on, but currval() can
  -- no longer give an old row's key for a new row, and no tool sets it to the column's highest id.
  UNION ALL
  SELECT stage, statement FROM old_sequence, LATERAL (VALUES
    (30, format('ALTER SEQUENCE %s RENAME TO firn_old_sequence', name)),
    (31, format('CREATE SEQUENCE %s INCREMENT %s MINVALUE %s', name, seqincrement, seqmin)),
    (32, format('SELECT setval(%L, last_value, is_called) FROM %s', name, new_name)),
    (33, format('DROP SEQUENCE %s', new_name))) own (stage, statement)
  UNION ALL
  SELECT 34, format('ALTER %s %s OWNER TO %s', kind, name, owner::regrole)
  FROM successors WHERE pg_get_userbyid(owner) <> current_user
  UNION ALL
  SELECT 35, format('GRANT %s ON %s %s TO %s', privilege_type, kind, name,
    CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
  FROM successors, aclexplode(rights) WHERE grantee <> owner AND privilege_type = ANY (privileges)
  -- A rewrite fires no trigger, and PostgreSQL rebuilds the indexes and the other constraints.
  UNION ALL
  SELECT 40, format('ALTER TABLE %s %s', rel::regclass, string_agg(
    format(CASE WHEN renumbered THEN 'ALTER %I TYPE bigint USING pg_temp.new_key(%1$I)'
      ELSE 'ALTER %I TYPE bigint' END, holders.attname), ', ' ORDER BY num))
  FROM holders, key WHERE rewritten AND NOT inherited GROUP BY rel
  UNION ALL
  SELECT 50, format('ANALYZE %s (%s)', rel::regclass,
    string_agg(quote_ident(attname), ', ' ORDER BY num))
  FROM holders WHERE rewritten AND NOT inherited GROUP BY rel
  UNION ALL
  SELECT 51, format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname,
    pg_get_constraintdef(oid))
  FROM foreign_keys
  UNION ALL
  SELECT 52, format('COMMENT ON CONSTRAINT %I ON %s IS %L', conname, conrelid::regclass, comment)
  FROM foreign_keys, obj_description(oid, 'pg_constraint') AS comment WHERE comment IS NOT NULL
)
SELECT statement FROM steps GROUP BY stage, statement ORDER BY stage, statement
