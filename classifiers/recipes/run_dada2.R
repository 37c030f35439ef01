# Classify a FASTA file with DADA2, and write the calls under the queries' IDs.
args <- setNames(as.list(commandArgs(TRUE)), c("queries", "reference", "ranks", "output", "threads", "seed"))
set.seed(as.integer(args$seed))
queries <- as.character(Biostrings::readDNAStringSet(args$queries))
distinct <- unique(queries)
calls <- dada2::assignTaxonomy(
  distinct, args$reference,
  minBoot = 0, tryRC = TRUE, outputBootstraps = TRUE,
  taxLevels = strsplit(args$ranks, ",")[[1]], multithread = as.integer(args$threads)
)
table <- data.frame(calls, row.names = NULL)[match(queries, distinct), ]
write.csv(table, args$output, row.names = names(queries), na = "")
