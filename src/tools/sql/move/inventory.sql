-- A line for each thing on the tables that a move rebuilds. None may be missing afterwards.
WITH tables AS (
  SELECT DISTINCT coalesce(relid, listed) AS rel
  FROM unnest($1::oid[]) listed LEFT JOIN pg_partition_tree(listed) ON true
)
SELECT concat_ws(', ', pg_describe_object(tableoid, oid, 0),
  CASE WHEN NOT convalidated THEN 'not valid' END, obj_description(oid, 'pg_constraint'))
FROM pg_constraint WHERE conrelid IN (SELECT rel FROM tables) AND conparentid = 0
UNION ALL
SELECT concat_ws(', ', 'index ' || indexrelid::regclass, CASE WHEN indisclustered THEN 'clustered' END,
  CASE WHEN indisreplident THEN 'replica identity' END, obj_description(indexrelid, 'pg_class'))
FROM pg_index WHERE indrelid IN (SELECT rel FROM tables)
UNION ALL
SELECT concat_ws(', ', pg_describe_object(tableoid, oid, 0), obj_description(oid, 'pg_statistic_ext'))
FROM pg_statistic_ext WHERE stxrelid IN (SELECT rel FROM tables)
