-- Each row is a reason to refuse. Where it has a probe, it holds only if that query gives a row.
, names AS (
  SELECT attrelid, attnum, attname, atttypid,
    lower(regexp_replace(attname, '([a-z0-9])([A-Z])', '\1_\2', 'g')) AS words
  FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
  WHERE relkind IN ('r', 'p') AND NOT relispartition AND relpersistence <> 't' AND attnum > 0
    AND NOT attisdropped AND relnamespace::regnamespace::text !~ '^(pg_|information_schema$)'
),
-- Columns without a foreign key that are named after the table, or are the second half of a
-- reference to any table, as Rails and Django write those.
suspects AS (
  SELECT format('%s.%I', attrelid::regclass, attname) AS name, atttypid
  FROM names, wish, lower(substring(relname FROM '([A-Z]?[a-z0-9]+|[A-Z]+)$')) AS plural
  WHERE atttypid = ANY ('{smallint, integer, bigint}'::regtype[])
    AND (attrelid, attnum) NOT IN (SELECT rel, num FROM links UNION SELECT rel, num FROM holders)
    AND (substring(words FROM '([a-z0-9]+)_id$') IN (plural, regexp_replace(plural, 's$', ''),
           regexp_replace(plural, 'es$', ''), regexp_replace(plural, 'ies$', 'y'))
      OR words LIKE '%\_id' AND (attrelid, CASE words WHEN 'object_id' THEN 'content_type_id'
           ELSE left(words, -2) || 'type' END) IN (SELECT attrelid, words FROM names))
),
-- What PostgreSQL has recorded as resting on those columns.
dependents AS (
  SELECT holders.*, classid, objid, pg_attribute.atttypid AS generated_type, atttypmod,
    CASE WHEN rulename = '_RETURN' THEN pg_describe_object('pg_class'::regclass, ev_class, 0)
      WHEN adnum IS NOT NULL THEN 'generated ' || pg_describe_object('pg_class'::regclass, rel, adnum)
      ELSE pg_describe_object(classid, objid, objsubid) END AS object
  FROM holders
  JOIN pg_depend ON (refclassid, refobjid, refobjsubid) = ('pg_class'::regclass, rel, num)
  LEFT JOIN pg_rewrite ON classid = 'pg_rewrite'::regclass AND pg_rewrite.oid = objid
  LEFT JOIN pg_attrdef ON classid = 'pg_attrdef'::regclass AND pg_attrdef.oid = objid
  LEFT JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
  WHERE adnum IS DISTINCT FROM num
),
partition_keys AS (
  SELECT holders.* FROM holders JOIN pg_depend
    ON (classid, objid, objsubid, refobjid, deptype) = ('pg_class'::regclass, rel, num, rel, 'i')
),
refusals (reason, probe) AS (
  -- The key.
  SELECT format('%s needs a primary key with one column that the database numbers', root::regclass),
    NULL
  FROM wish WHERE (SELECT count(*) FROM key) <> 1
  UNION ALL
  SELECT format('%s is of the type %s, and only smallint, integer and bigint can be moved', name,
    atttypid::regtype), NULL
  FROM holders WHERE atttypid <> ALL ('{smallint, integer, bigint}'::regtype[])
  UNION ALL
  SELECT format('%s is of the type %s, which cannot hold an id: --widen makes it bigint', name,
    atttypid::regtype), NULL
  FROM holders, wish
  WHERE atttypid = ANY ('{smallint, integer}'::regtype[]) AND NOT widen AND NOT inherited
  UNION ALL
  SELECT format('the key gets its values from %s: move that table instead', from_rel::regclass), NULL
  FROM key JOIN links ON (rel, num) = (root, attnum)
  UNION ALL
  SELECT format('the key has the default %s, which would be lost: drop it first', expression), NULL
  FROM key WHERE expression IS NOT NULL AND sequence IS NULL AND NOT moved
  UNION ALL
  SELECT format('the key''s sequence also serves %s: give that another',
    pg_describe_object(classid, objid, objsubid)), NULL
  FROM key JOIN pg_depend ON (refclassid, refobjid) = ('pg_class'::regclass, sequence)
  WHERE (classid, objid) NOT IN (
    SELECT tableoid, oid FROM pg_attrdef WHERE (adrelid, adnum) IN (SELECT rel, num FROM holders))
  UNION ALL
  SELECT 'the old keys reach into the range of new ids, so another generator has made them',
    format('SELECT FROM %s WHERE %I >= (SELECT firn.lowest_id(now())) LIMIT 1', root::regclass,
      attname)
  FROM key WHERE NOT moved AND NOT renumbered

  -- What would turn an id away.
  UNION ALL
  SELECT format('the constraint %I on %s does not accept ids', conname, conrelid::regclass),
    -- It is tried on some of the rows, with their keys raised to the size of ids.
    format('SELECT FROM (SELECT %s FROM (SELECT * FROM %s LIMIT 100) t, %s%s) t WHERE (%s) IS FALSE',
      string_agg(format(CASE WHEN num IS NULL THEN 't.%I' ELSE 't.%I + firn_lift AS %1$I' END,
        pg_attribute.attname), ', '),
      conrelid::regclass,
      'generate_series(firn.lowest_id(now()), firn.lowest_id(now()) + 1) firn_lift',
      CASE count(*) WHEN 1 THEN ' UNION ALL SELECT firn.lowest_id(now())' END,
      min(pg_get_expr(conbin, conrelid)))
  FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
  LEFT JOIN holders ON (rel, num) = (attrelid, attnum)
  WHERE contype = 'c' AND conislocal AND NOT (SELECT bool_or(moved) FROM key)
  GROUP BY conname, conrelid HAVING count(num) > 0
  UNION ALL
  SELECT format('%s is made from %s, and may be too short for an id', object, name), NULL
  FROM dependents WHERE NOT rewritten
    AND (generated_type = ANY ('{smallint, integer}'::regtype[]) OR atttypmod <> -1)
  UNION ALL
  SELECT format('%s has no partition for ids: add one', rel::regclass), NULL
  FROM partition_keys WHERE NOT rewritten AND NOT EXISTS (
    SELECT FROM pg_inherits JOIN pg_class ON oid = inhrelid, pg_get_expr(relpartbound, oid) AS bound
    WHERE inhparent = rel AND (bound ~ '^DEFAULT|MAXVALUE|modulus'
      OR substring(bound FROM 'TO \(''([0-9]+)''')::numeric > firn.lowest_id(now())))
  UNION ALL
  SELECT format('%s may hold these keys without a foreign key: add one, or see to the column '
    'yourself and name it in --leave', name), NULL
  FROM suspects, wish, key
  WHERE (renumbered OR atttypid <> 'bigint'::regtype AND NOT moved)
    AND replace(name, '"', '') <> ALL (SELECT replace(unnest(left_alone), '"', ''))

  -- What a rewrite does not carry over.
  UNION ALL
  SELECT format('%s uses %s: drop it, and make it again after the move', object, name), NULL
  FROM dependents WHERE rewritten
    AND classid <> ALL ('{pg_constraint, pg_class, pg_statistic_ext}'::regclass[])
  UNION ALL
  SELECT format('%s is in the partition key, so it cannot be rewritten', name), NULL
  FROM partition_keys WHERE rewritten
  UNION ALL
  SELECT format('%s is inherited, so it cannot be rewritten by itself', name), NULL
  FROM holders JOIN pg_class ON oid = rel WHERE rewritten AND inherited AND (NOT relispartition
    OR NOT EXISTS (SELECT FROM links WHERE (links.rel, links.num) = (holders.rel, holders.num)
      AND foreign_key IS NULL AND (from_rel, from_num) IN (SELECT rel, num FROM reached)))
  UNION ALL
  SELECT format('%s is in the publication %I, whose subscribers would not see the rewrite',
    rel::regclass, pubname), NULL
  FROM holders JOIN pg_publication_tables ON format('%I.%I', schemaname, tablename) = (
    SELECT format('%s.%I', relnamespace::regnamespace, relname) FROM pg_class WHERE oid = rel)
  WHERE rewritten
  UNION ALL
  SELECT format('%s gets its rows from a subscription, which has the old keys', rel::regclass), NULL
  FROM holders JOIN pg_subscription_rel ON srrelid = rel, key WHERE renumbered
  UNION ALL
  SELECT format('%s belongs to the role %s: connect as that', rel::regclass, relowner::regrole), NULL
  FROM locked JOIN pg_class ON oid = rel WHERE NOT pg_has_role(relowner, 'USAGE')

  -- New keys.
  UNION ALL
  SELECT format('%s has been moved already, and rows that have ids keep them', wish.root::regclass),
    NULL
  FROM wish, key WHERE new_keys AND moved AND to_regclass(old_keys) IS NULL
  UNION ALL
  SELECT reason, probe FROM wish, key, LATERAL (
    SELECT format('%s is in the way', old_keys), NULL WHERE to_regclass(old_keys) IS NOT NULL
    UNION ALL
    SELECT 'name the column that has the rows'' times of creation in --time-column', NULL
    WHERE (SELECT count(*) FROM times) <> 1
    UNION ALL
    SELECT format('%L is not the name of a zone, as Europe/Berlin is', zone), NULL
    WHERE zone <> 'UTC' AND NOT EXISTS (SELECT FROM pg_timezone_names WHERE name = zone)
    UNION ALL
    SELECT format('%I is NULL, in the future or before the layout''s epoch in some rows', attname),
      format('SELECT FROM %s WHERE (%s BETWEEN firn.id_time(0) AND clock_timestamp()) IS NOT TRUE '
        'LIMIT 1', wish.root::regclass, times.expression)
    FROM times
    UNION ALL
    SELECT format('%s also refers to %s, whose keys stay', name, from_rel::regclass), NULL
    FROM holders JOIN links USING (rel, num)
    WHERE foreign_key IS NOT NULL AND (from_rel, from_num) NOT IN (SELECT rel, num FROM reached)
    UNION ALL
    SELECT format('%s has a default, which may be an old key: drop it first', name), NULL
    FROM holders JOIN pg_attrdef ON (adrelid, adnum) = (rel, num)
    WHERE rel <> wish.root AND NOT inherited OR rel = wish.root AND num <> key.attnum
    UNION ALL
    SELECT format('%s picks rows by %s and a number, which may be an old key', object, name), NULL
    FROM dependents JOIN pg_index ON classid = 'pg_class'::regclass AND indexrelid = objid
    WHERE pg_get_expr(indpred, indrelid) ~ (regexp_replace(quote_ident(dependents.attname),
      '\W', '.', 'g') || ' [<=>]+ (ANY|ALL|''?-?[0-9])')
  ) found (reason, probe) WHERE renumbered
)
SELECT DISTINCT reason, probe FROM refusals ORDER BY reason
