-- How many standard errors a difference must exceed: 5%, with Bonferroni's correction over all pairs of runs.
CREATE MACRO store.corrected_margin(runs, effective_taxa) AS
store.margin(0.025 / greatest(runs * (runs - 1) / 2, 1), effective_taxa);
