# A 2PL recovery study in R mirt, at its defaults: recovery.R ITEMS.csv PEOPLE REPLICATIONS
suppressMessages(library(mirt))
words <- commandArgs(trailingOnly = TRUE)
true <- read.csv(words[1])
people <- as.integer(words[2])
set.seed(1)
invisible(mirt(expand.table(LSAT7), 1, verbose = FALSE))

judge <- function(error, se) c(mse = mean(error^2), coverage = mean(abs(error) <= qnorm(0.95) * se))

once <- function() {
  theta <- matrix(rnorm(people))
  scores <- simdata(true$a, -true$a * true$b, people, "2PL", Theta = theta)
  fit <- mirt(scores, 1, "2PL", SE = TRUE, verbose = FALSE)
  items <- simplify2array(coef(fit, IRTpars = TRUE, printSE = TRUE)[seq_len(nrow(true))])
  eap <- fscores(fit, full.scores.SE = TRUE)
  cbind(
    judge(items[1, "a", ] - true$a, items[2, "a", ]),
    judge(items[1, "b", ] - true$b, items[2, "b", ]),
    judge(eap[, 1] - theta, eap[, 2])
  )
}

spent <- system.time(found <- apply(replicate(as.integer(words[3]), once()), 1:2, mean))
cat(jsonlite::toJSON(digits = NA, auto_unbox = TRUE, list(
  seconds = spent[["elapsed"]],
  cpu = spent[["user.self"]] + spent[["sys.self"]],
  rmse = sqrt(found["mse", ]),
  coverage = found["coverage", ]
)), "\n")
