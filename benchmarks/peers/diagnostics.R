# Time R mirt on a fit with standard errors, EAP scores and diagnostics: diagnostics.R SCORES.csv MODEL
suppressMessages(library(mirt))
words <- commandArgs(trailingOnly = TRUE)
scores <- as.matrix(read.csv(words[1]))
type <- c(`2pl` = "2PL", grm = "graded")[[words[2]]]
invisible(mirt(expand.table(LSAT7), 1, verbose = FALSE))
seconds <- system.time({
  fit <- mirt(scores, 1, type, SE = TRUE, verbose = FALSE)
  theta <- fscores(fit, full.scores.SE = TRUE)[, 1, drop = FALSE]
  overall <- M2(fit, type = if (type == "graded") "C2" else "M2*")
  items <- itemfit(fit, c("S_X2", "infit"), Theta = theta)
  q3 <- residuals(fit, "Q3", Theta = theta, verbose = FALSE)
  people <- personfit(fit, Theta = theta)
  classical <- itemstats(scores)
})[["elapsed"]]
cat(jsonlite::toJSON(digits = NA, auto_unbox = TRUE, list(
  seconds = seconds, m2 = overall[[1]], q3 = unname(unclass(q3))
)), "\n")
