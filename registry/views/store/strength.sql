-- What a threshold is compared with, from 0 to 1. A call with no score passes every threshold.
CREATE MACRO store.strength(score, confidence, identity, consensus) AS
coalesce(CASE score
    WHEN 'identity' THEN round(identity / 100, 11)
    WHEN 'consensus' THEN round(consensus / 100, 11)
    ELSE confidence
END, 1);
