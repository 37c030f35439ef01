-- What a threshold is compared with, from 0 to 1. A call with no score passes every threshold.
CREATE MACRO store.strength(score, confidence, identity) AS
coalesce(CASE WHEN score = 'identity' THEN round(identity / 100, 11) ELSE confidence END, 1);
