-- One row per classifier, whether it has runs or only traces.
CREATE VIEW classifiers AS
SELECT name AS classifier, tool, version, category, description, citation, url, language, can_say_novel,
    outside_information
FROM store.classifiers;
