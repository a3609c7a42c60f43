-- The tables to lock, by name and by OID, the size of what is rewritten, and for new keys the query
-- for the old ones and the statement that stores both.
SELECT string_agg(rel::regclass::text, ', ' ORDER BY rel <> root, rel), array_agg(rel),
  (SELECT pg_size_pretty(sum(pg_total_relation_size(oid))) FROM pg_class
   WHERE oid IN (SELECT rel FROM holders WHERE rewritten)),
  (SELECT format('SELECT %I, floor(extract(epoch FROM %s) * 1000)::bigint FROM %s ORDER BY 1',
     key.attname, times.expression, root::regclass) FROM key, times WHERE renumbered),
  min(format('INSERT INTO %s SELECT unnest($1::bigint[]), unnest($2::bigint[])', old_keys))
FROM locked, wish
