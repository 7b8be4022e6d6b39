# Time R mirt on one workload, at its defaults: fit.R SCORES.csv MODEL
suppressMessages(library(mirt))
words <- commandArgs(trailingOnly = TRUE)
scores <- as.matrix(read.csv(words[1]))
type <- c(rasch = "Rasch", `2pl` = "2PL", `3pl` = "3PL", grm = "graded")[[words[2]]]
invisible(mirt(expand.table(LSAT7), 1, verbose = FALSE))
times <- c()
while (sum(times) < 2) times <- c(times, system.time(fit <- mirt(scores, 1, type, verbose = FALSE))[["elapsed"]])
found <- coef(fit, IRTpars = TRUE, simplify = TRUE)
sd <- sqrt(found$cov[1, 1])
items <- found$items
cat(jsonlite::toJSON(digits = NA, auto_unbox = TRUE, list(
  seconds = median(times),
  a = unname(items[, "a"] * sd),
  b = unname(items[, grep("^b", colnames(items))] / sd),
  c = if ("g" %in% colnames(items)) unname(items[, "g"]) else 0
)), "\n")
