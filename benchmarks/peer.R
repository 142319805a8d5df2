# CPU seconds that R takes to draw one data set and find its exact least-BIC subset.
# Usage: Rscript peer.R FAMILY DESIGN ERRORS N P
# Linear models use leaps; logistic ones, branch and bound on glm.fit. Start-up is not counted.
arguments <- commandArgs(TRUE)
family <- arguments[1]
n <- as.integer(arguments[4])
p <- as.integer(arguments[5])
price <- log(n)

normals <- function() {
  z <- rnorm(n * p)
  dim(z) <- c(n, p)
  z
}
copula <- chol(0.871 + 0.129 * diag(p)) # gives exponential margins a correlation of 0.85
design <- switch(arguments[2],
  "iid-normal" = normals,
  "correlated-gamma" = function() -2 * pnorm(normals() %*% copula, lower.tail = FALSE, log.p = TRUE)
)
errors <- switch(arguments[3], normal = function() rnorm(n), t5 = function() rt(n, 5))

linear <- function(x) {
  found <- leaps::regsubsets(x, 3 * x[, 1] + 2 * x[, 2] + errors(), intercept = FALSE, nvmax = p)
  which.min(n * log(found$ress[, 1]) + price * seq_len(p))
}

logistic <- function(x) {
  y <- rbinom(n, 1, plogis(drop(x[, 1:4] %*% c(3, 2, 1, 0.5)) + errors()))
  law <- binomial()
  fit <- function(columns) glm.fit(x[, columns, drop = FALSE], y, family = law, intercept = FALSE)
  best <- 2 * n * log(2)
  descend <- function(columns, fixed, deviance) {
    size <- length(columns)
    best <<- min(best, deviance + price * size)
    if (fixed < size && size > 1) {
      for (j in size:(fixed + 1)) {
        if (deviance + price * (j - 1) < best) descend(columns[-j], j - 1, fit(columns[-j])$deviance)
      }
    }
  }
  full <- fit(seq_len(p))
  descend(order(-abs(full$coefficients) / sqrt(diag(chol2inv(full$R)))), 0, full$deviance)
  best
}

search <- match.fun(family)
seconds <- function(count) {
  sum(system.time(for (i in seq_len(count)) suppressWarnings(search(design())))[1:2]) / count
}
set.seed(1)
invisible(seconds(3))
count <- ceiling(1.5 / max(seconds(10), 2e-4))
cat(min(replicate(3, seconds(count))), "\n")
