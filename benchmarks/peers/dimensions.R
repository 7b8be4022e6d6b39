# Time R mirt at its defaults: dimensions.R SCORES.csv ITEMTYPE correlated|bifactor FACTORS, such as 1,1,2,2
suppressMessages(library(mirt))
words <- commandArgs(trailingOnly = TRUE)
scores <- as.matrix(read.csv(words[1]))
owner <- as.integer(strsplit(words[4], ",")[[1]])
invisible(mirt(expand.table(LSAT7), 1, verbose = FALSE))
seconds <- system.time(fit <- suppressWarnings(if (words[3] == "bifactor") {
  bfactor(scores, owner, itemtype = words[2], verbose = FALSE)
} else {
  on <- outer(owner, seq_len(max(owner)), "==") * 1
  colnames(on) <- paste0("F", seq_len(ncol(on)))
  # Past three factors, mirt's manual advises quasi-Monte Carlo EM.
  method <- if (ncol(on) > 3) "QMCEM" else "EM"
  mirt(scores, mirt.model(on, COV = 1 - diag(ncol(on)) > 0), words[2], method = method, verbose = FALSE)
}))[["elapsed"]]
cat(jsonlite::toJSON(digits = NA, auto_unbox = TRUE, list(seconds = seconds, loglik = extract.mirt(fit, "logLik"))), "\n")
