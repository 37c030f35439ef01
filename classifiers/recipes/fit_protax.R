# Fit one rank of PROTAX with its own sampler, and print the best coefficients after the burn-in.
args <- setNames(as.list(commandArgs(TRUE)), c("sampler", "data", "seed"))
source(args$sampler)

# The sampler sums its likelihood over samples in a loop, which takes hours. The same sum is taken here
# over blocks of samples with equally many candidate taxa, and over each distinct sample once.
read_blocks <- function(file) {
  lines <- readLines(file)
  distinct <- unique(lines)
  weights <- tabulate(match(lines, distinct))
  samples <- lapply(strsplit(distinct, "[\t,]"), as.numeric) # weight, prior, 1, truth, rows, 4, predictors
  lapply(split(seq_along(samples), lengths(samples)), function(members) {
    numbers <- do.call(rbind, samples[members])
    list(
      weight = weights[members] * numbers[, 1], prior = numbers[, 2],
      truth = cbind(seq_along(members), numbers[, 4]),
      predictors = sapply(1:4, function(column) numbers[, seq(6 + column, ncol(numbers), by = 4)])
    )
  })
}

loglikelihood <- function(block, params) {
  z <- matrix(block$predictors %*% params[2:5], nrow = length(block$weight))
  odds <- exp(z - z[cbind(block$truth[, 1], max.col(z, "first"))]) + 1e-10
  mislabelled <- plogis(params[1])
  sum(block$weight * log(mislabelled * block$prior + (1 - mislabelled) * odds[block$truth] / rowSums(odds)))
}

chain <- adaptiveMCMC(read_blocks(args$data), 5, 10000, 2000, 1000, rseed = as.integer(args$seed))
best <- 1000 + which.max(chain$postli[1001:2000])
writeLines(paste(chain$params[best, 2:5], collapse = " "))
