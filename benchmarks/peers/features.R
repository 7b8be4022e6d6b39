# Time each feature that R mirt shares, at its defaults: features.R FOLDER MOST_SECONDS REPLICATIONS [FEATURE ...]
suppressMessages(library(mirt))
words <- commandArgs(trailingOnly = TRUE)
most <- as.numeric(words[2])
replications <- as.integer(words[3])
answers <- function(name) as.matrix(read.csv(file.path(words[1], paste0(name, ".csv")))[-(1:2)])
fitted <- function(scores, type, ...) mirt(scores, 1, type, verbose = FALSE, ...)

binary <- answers("binary")
group <- factor(read.csv(file.path(words[1], "binary.csv"))$group)
half <- 1 + (seq_len(ncol(binary)) > (ncol(binary) + 1) %/% 2)
fit <- fitted(binary, "2PL")
items <- coef(fit, simplify = TRUE)$items
gaps <- anyNA(binary)

# Each of these prepares its input, and returns the work to time.
model <- function(name, type, ...) function() {
  scores <- answers(name)
  function() fitted(scores, type, ...)
}
ready <- function(work) function() work
scored <- function(method) ready(function() fscores(fit, method = method, full.scores.SE = TRUE))
by_group <- function() {
  multipleGroup(binary, 1, group, verbose = FALSE, invariance = c("slopes", "intercepts", "free_means", "free_var"))
}
on_factors <- function(work) function() {
  scores <- answers("factors")
  function() work(scores)
}
simulated <- function() {
  scores <- simdata(items[, "a1"], items[, "d"], nrow(binary), "2PL")
  if (gaps) scores[is.na(binary)] <- NA
  scores
}

features <- list(
  Rasch = model("binary", "Rasch"),
  `2PL` = model("binary", "2PL"),
  `3PL` = model("guessing", "3PL"),
  PCM = model("ratings", "Rasch"),
  RSM = model("ratings", "rsm"),
  GPCM = model("ratings", "gpcm"),
  GRM = model("ratings", "graded"),
  Nominal = model("ratings", "nominal"),
  `2PL with standard errors` = model("binary", "2PL", SE = TRUE),
  `GRM with standard errors` = model("ratings", "graded", SE = TRUE),
  `EAP scores` = scored("EAP"),
  `MAP scores` = scored("MAP"),
  `WLE scores` = scored("WLE"),
  `ML scores` = scored("ML"),
  `Score table` = ready(function() fscores(fit, method = "EAPsum", full.scores = FALSE, verbose = FALSE)),
  `Plausible values` = ready(function() fscores(fit, plausible.draws = 10)),
  `Information and reliability` = ready(function() {
    list(testinfo(fit, matrix(seq(-4, 4, length.out = 201)), individual = TRUE), marginal_rxx(fit))
  }),
  `M2 and SRMSR` = ready(function() M2(fit)),
  `S-X2` = ready(function() itemfit(fit, "S_X2")),
  `Infit and outfit` = ready(function() itemfit(fit, "infit")),
  Q3 = ready(function() residuals(fit, "Q3", verbose = FALSE)),
  `Person fit` = ready(function() personfit(fit)),
  `Classical statistics` = ready(function() itemstats(binary)),
  `Drop-out` = ready(function() {
    lapply(list(fit, fitted(binary[, -(1:3)], "2PL")), function(one) list(fscores(one), marginal_rxx(one)))
  }),
  Groups = ready(by_group),
  DIF = function() {
    grouped <- by_group()
    function() DIF(grouped, c("a1", "d"), scheme = "drop", verbose = FALSE)
  },
  `Anchored fit` = function() {
    held <- fitted(binary, "2PL", pars = "values")
    anchors <- held$item %in% colnames(binary)[half == 1]
    held$value[anchors] <- mod2values(fit)$value[anchors]
    held$est[anchors] <- FALSE
    held$est[held$item == "GROUP"] <- TRUE
    function() fitted(binary, "2PL", pars = held)
  },
  `Exploratory factors` = on_factors(function(scores) summary(mirt(scores, 2, verbose = FALSE), verbose = FALSE)),
  `Two factors` = on_factors(function(scores) {
    on <- cbind(A = half == 1, B = half == 2) * 1
    mirt(scores, mirt.model(on, COV = diag(2) == 0), verbose = FALSE)
  }),
  Bifactor = on_factors(function(scores) bfactor(scores, half, verbose = FALSE)),
  Simulation = ready(simulated),
  Recovery = ready(function() {
    for (each in seq_len(replications)) fscores(fitted(simulated(), "2PL", SE = TRUE), full.scores.SE = TRUE)
  })
)

measure <- function(prepare, started) {
  work <- prepare()
  invisible(gc())
  cat(5, file = "/proc/self/clear_refs")
  file.create(started)
  times <- c()
  while (sum(times) < 1) times <- c(times, system.time(work(), gcFirst = FALSE)[["elapsed"]])
  peak <- grep("^VmHWM", readLines("/proc/self/status"), value = TRUE)
  list(seconds = median(times), bytes = 1024 * as.numeric(gsub("\\D", "", peak)))
}

# In a child process, which can be stopped when its time is up.
within_limit <- function(prepare) {
  started <- tempfile()
  job <- parallel::mcparallel(suppressWarnings(suppressMessages(measure(prepare, started))), silent = TRUE)
  begun <- Sys.time()
  repeat {
    done <- parallel::mccollect(job, wait = FALSE, timeout = 0.2)
    if (!is.null(done)) return(if (is.list(done[[1]])) done[[1]] else list(refused = paste(done[[1]], "")))
    if (difftime(Sys.time(), max(begun, file.mtime(started), na.rm = TRUE), units = "secs") > most) break
  }
  tools::pskill(job$pid, tools::SIGKILL)
  suppressWarnings(parallel::mccollect(job))
  list(over = most)
}

wanted <- if (length(words) > 3) intersect(names(features), words[-(1:3)]) else names(features)
cat(jsonlite::toJSON(lapply(features[wanted], within_limit), digits = NA, auto_unbox = TRUE), "\n")
