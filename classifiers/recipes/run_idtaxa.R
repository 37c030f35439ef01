# Train IDTAXA, or classify with it. The arguments are the stage, the alphabet, a seed, and the stage's own.
suppressPackageStartupMessages(library(DECIPHER))
args <- commandArgs(TRUE)
is_dna <- args[2] == "nt"
read_fasta <- if (is_dna) readDNAStringSet else readAAStringSet
set.seed(as.integer(args[3]))

count_words <- function(sequences) oligonucleotideFrequency(sequences, 8, simplify.as = "collapsed")

# For each 8-mer, the log odds that it comes from the references' strand and not from the other.
strand_odds <- function(references) {
  log((count_words(references) + 1) / (count_words(reverseComplement(references)) + 1))
}

# Trying both strands takes several times as long, so that is kept for the reads that may need it.
strands <- function(queries, odds) {
  score <- function(read) sum(oligonucleotideFrequency(read, 8, with.labels = FALSE) * odds)
  ifelse(vapply(queries, score, 0) > 0, "top", "both")
}

train <- function(model, reference, taxonomy) {
  references <- read_fasta(reference)
  lineages <- sub(".*\t", "", readLines(taxonomy))
  # LearnTaxa would end a lineage at any name that ends in Root.
  lineages <- paste0("Root;", gsub("Root;", "Root~;", lineages))
  # LearnTaxa stops at a reference that has no k-mer, and chooses a k of up to 13.
  letters <- paste(if (is_dna) DNA_BASES else AA_STANDARD, collapse = "")
  usable <- grepl(sprintf("[%s]{13}", letters), references)
  learned <- list(taxa = LearnTaxa(references[usable], lineages[usable], verbose = FALSE))
  if (is_dna) learned$odds <- unname(strand_odds(references))
  saveRDS(learned, file.path(model, "model.rds"))
}

classify <- function(model, fasta, output, strand, threads) {
  learned <- readRDS(file.path(model, "model.rds"))
  queries <- read_fasta(fasta)
  strand <- if (strand == "auto") strands(queries, learned$odds) else rep(strand, length(queries))
  calls <- character(length(queries))
  for (each in unique(strand)) {
    calls[strand == each] <- IdTaxa(
      queries[strand == each], learned$taxa,
      type = "collapsed", strand = each, threshold = 0, processors = as.integer(threads), verbose = FALSE
    )
  }
  # With no threshold, these only pad short lineages. Left in, they would mark the run as cut.
  calls <- sub("; unclassified_.*", "", calls)
  writeLines(paste(names(queries), gsub("~", "", calls), sep = "\t"), output)
}

invisible(do.call(args[1], as.list(args[-(1:3)])))
