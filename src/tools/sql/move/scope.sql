-- What a move touches. Each of the other queries in this folder is appended to this.
WITH RECURSIVE
wish AS (
  SELECT oid AS root, relname, relnamespace, relowner, relacl, $2::boolean AS new_keys,
    $3::boolean AS widen, $4::text AS time_column, $5::text AS zone,
    ARRAY(SELECT trim(unnest(string_to_array($6, ',')))) AS left_alone,
    format('%s.%I', relnamespace::regnamespace, left(relname, 50) || '_old_keys') AS old_keys
  FROM pg_class WHERE oid = $1::oid
),
-- The primary key's only column, or the one that the database numbers.
key AS (
  SELECT root, attnum, attname, attidentity <> '' AS is_identity, expression, moved,
    (SELECT refobjid FROM pg_depend JOIN pg_sequence ON seqrelid = refobjid
     WHERE classid = 'pg_attrdef'::regclass AND objid = pg_attrdef.oid
       AND expression = format('nextval(%L::regclass)', refobjid::regclass)) AS sequence,
    new_keys AND NOT moved AS renumbered
  FROM wish
  JOIN pg_constraint ON conrelid = root AND contype = 'p'
  JOIN pg_attribute ON attrelid = root AND attnum = ANY (conkey)
  LEFT JOIN pg_attrdef ON adrelid = root AND adnum = attnum,
  pg_get_expr(adbin, adrelid) AS expression,
  coalesce(expression = 'firn.next_id()'::regprocedure::text, false) AS moved
  WHERE cardinality(conkey) = 1 OR attidentity <> '' OR moved OR expression LIKE 'nextval(%'
),
-- A column gets its values from another through a foreign key, or by inheritance.
links AS (
  SELECT confrelid AS from_rel, confkey[i] AS from_num, conrelid AS rel, conkey[i] AS num,
    oid AS foreign_key
  FROM pg_constraint, generate_subscripts(conkey, 1) i WHERE contype = 'f'
  UNION ALL
  SELECT inhparent, parent.attnum, inhrelid, child.attnum, NULL
  FROM pg_inherits
  JOIN pg_attribute parent ON parent.attrelid = inhparent AND parent.attnum > 0
  JOIN pg_attribute child ON child.attrelid = inhrelid AND child.attname = parent.attname
),
reached (rel, num) AS (
  SELECT root, attnum FROM key
  UNION
  SELECT links.rel, links.num FROM reached JOIN links ON (from_rel, from_num) = (reached.rel, reached.num)
),
-- Every column that holds the table's keys.
holders AS (
  SELECT rel, num, attname, atttypid, attinhcount > 0 AS inherited,
    format('%s.%I', rel::regclass, attname) AS name, atttypid <> 'bigint'::regtype AS narrow,
    atttypid <> 'bigint'::regtype OR EXISTS (SELECT FROM key WHERE renumbered) AS rewritten
  FROM reached JOIN pg_attribute ON (attrelid, attnum) = (rel, num)
),
-- These are dropped and made again.
foreign_keys AS (
  SELECT * FROM pg_constraint WHERE conparentid = 0 AND oid IN (
    SELECT foreign_key FROM links
    JOIN holders source ON (source.rel, source.num) = (from_rel, from_num)
    JOIN holders target ON (target.rel, target.num) = (links.rel, links.num)
    WHERE source.rewritten OR target.rewritten)
),
locked (rel) AS (
  SELECT root FROM wish UNION SELECT rel FROM holders WHERE rewritten
  UNION SELECT unnest(ARRAY[conrelid, confrelid]) FROM foreign_keys
),
times AS (
  SELECT attname, CASE atttypid WHEN 'timestamptz'::regtype THEN quote_ident(attname)
    ELSE format('(%I::timestamp AT TIME ZONE %L)', attname, zone) END AS expression
  FROM wish JOIN pg_attribute ON attrelid = root
  WHERE atttypid = ANY ('{timestamptz, timestamp, date}'::regtype[]) AND (attname = time_column
    OR time_column = '' AND attname IN ('created_at', 'createdAt', 'created', 'inserted_at'))
)
