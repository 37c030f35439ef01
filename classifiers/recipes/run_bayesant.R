# Train BayesANT on a table of lineages and sequences, or classify a FASTA file with it.

# BayesANT reads meaning into names, such as an ending in _new, so it is given codes. They sort as the
# names do, since its model of k-mers depends on that order.
codes <- function(taxa) sprintf("t%09d", seq_along(taxa))

train <- function(table, folder, alphabet) {
  data <- read.delim(table, header = FALSE, colClasses = "character", quote = "", na.strings = character())
  levels <- seq_len(ncol(data) - 1)
  names(data) <- c(paste0("Level", levels), "DNA")
  taxa <- sort(unique(unlist(data[levels])), method = "radix")
  data[levels] <- lapply(data[levels], function(names) codes(taxa)[match(names, taxa)])
  class(data) <- c("data.frame", "BayesANT.data")
  kind <- if (file.exists(file.path(folder, "reference.aln"))) "aligned" else "not aligned"
  fit <- if (alphabet == "aa") function(...) BayesANT::BayesANT_amino(..., amino = TRUE) else BayesANT::BayesANT
  model <- fit(data, typeseq = kind, type_location = "single", newtaxa = TRUE, verbose = FALSE)
  saveRDS(list(model = model, taxa = taxa), file.path(folder, "model.rds"))
}

classify <- function(fasta, folder, output, rho, threads) {
  loadNamespace("BayesANT")
  saved <- readRDS(file.path(folder, "model.rds"))
  queries <- BayesANT::read.BayesANT.testDNA(fasta)
  calls <- predict(saved$model, queries, rho = as.numeric(rho), cores = as.integer(threads), verbose = FALSE)
  for (level in saved$model$level_names) {
    named <- saved$taxa[match(calls[[level]], codes(saved$taxa))]
    calls[[level]] <- ifelse(is.na(named), paste0(level, "_new"), named)
  }
  write.table(calls, output)
}

args <- commandArgs(TRUE)
invisible(do.call(args[1], as.list(args[-1])))
