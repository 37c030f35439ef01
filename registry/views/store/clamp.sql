-- A value kept between two limits. Unlike least and greatest, it leaves NULL as it is.
CREATE MACRO store.clamp(lowest, x, highest) AS
CASE WHEN x < lowest THEN lowest WHEN x > highest THEN highest ELSE x END;
