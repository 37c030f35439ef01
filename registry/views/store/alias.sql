-- A query's masked ID. The salt is its query set's checksum, which only the holder of the truth can compute.
CREATE MACRO store.alias(salt, id) AS 'q' || left(md5(salt || id), 16);
