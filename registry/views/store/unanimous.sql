-- A group whose accuracy is at `edge`, 0 or 1, has no spread. This is the width of its exact interval, or else 0.
CREATE MACRO store.unanimous(estimate, edge) AS
CASE WHEN estimate['value'] = edge THEN estimate['high'] - estimate['low'] ELSE 0 END;
