# CPU seconds that R takes to draw one data set and run a selection method on it.
# Usage: Rscript methods.R METHOD FAMILY N P RHO
# X is AR(1) normal, the slopes are (1, 1, 0.5), and every model has an intercept. Start-up is not counted.
arguments <- commandArgs(TRUE)
family <- arguments[2]
n <- as.integer(arguments[3])
p <- as.integer(arguments[4])
rho <- as.numeric(arguments[5])

respond <- switch(family,
  gaussian = function(eta) eta + rnorm(n),
  binomial = function(eta) rbinom(n, 1, plogis(eta)),
  poisson = function(eta) rpois(n, exp(eta))
)
backward <- function(x, y) leaps::regsubsets(x, y, nvmax = p, method = "backward")
select <- switch(arguments[1],
  regsubsets = function(x, y) {
    found <- summary(backward(x, y))
    found$which[which.min(found$bic), ]
  },
  "regsubsets-alone" = backward,
  step = function(x, y) step(glm(y ~ ., family, data.frame(x, y)), k = log(n), trace = 0),
  cv.glmnet = function(x, y) coef(glmnet::cv.glmnet(x, y, family = family), s = "lambda.min"),
  cv.ncvreg = function(x, y) coef(ncvreg::cv.ncvreg(x, y, family, "SCAD", warn = FALSE))
)

seconds <- function(count) {
  sum(system.time(for (i in seq_len(count)) {
    x <- matrix(rnorm(n * p), n)
    if (rho) for (j in 2:p) x[, j] <- rho * x[, j - 1] + sqrt(1 - rho^2) * x[, j]
    select(x, respond(x[, 1] + x[, 2] + 0.5 * x[, 3]))
  })[1:2]) / count
}
set.seed(1)
invisible(seconds(1))
count <- ceiling(0.4 / max(seconds(2), 1e-3))
cat(min(replicate(3, seconds(count))), "\n")
