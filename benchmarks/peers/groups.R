# Time R mirt on a multiple-group 2PL and every item's DIF test, at its defaults: groups.R SCORES.csv
# The last column holds the groups.
suppressMessages(library(mirt))
table <- read.csv(commandArgs(trailingOnly = TRUE)[1])
scores <- table[-ncol(table)]
invisible(mirt(expand.table(LSAT7), 1, verbose = FALSE))
spent <- system.time({
  fit <- multipleGroup(scores, 1, factor(table[[ncol(table)]]), verbose = FALSE,
                       invariance = c("slopes", "intercepts", "free_means", "free_var"))
  tests <- DIF(fit, c("a1", "d"), scheme = "drop", verbose = FALSE)
})
cat(jsonlite::toJSON(digits = NA, auto_unbox = TRUE, list(
  seconds = spent[["elapsed"]], cpu = spent[["user.self"]] + spent[["sys.self"]], lr = tests$X2
)), "\n")
