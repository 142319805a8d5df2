# CPU seconds that R takes to draw one data set and run a selection method on it.
# Usage: Rscript methods.R METHOD FAMILY N P
# X is standard normal and every model has an intercept. Start-up is not counted.
arguments <- commandArgs(TRUE)
family <- arguments[2]
n <- as.integer(arguments[3])
p <- as.integer(arguments[4])

respond <- switch(family,
  gaussian = function(x) 3 * x[, 1] + 2 * x[, 2] + rnorm(n),
  binomial = function(x) rbinom(n, 1, plogis(x[, 1] + 0.5 * x[, 2])),
  poisson = function(x) rpois(n, exp(x[, 1] + 0.5 * x[, 2]))
)
backward <- function(x, y) leaps::regsubsets(x, y, nvmax = p, method = "backward")
select <- switch(arguments[1],
  regsubsets = function(x, y) {
    found <- summary(backward(x, y))
    found$which[which.min(found$bic), ]
  },
  "regsubsets-alone" = backward,
  step = function(x, y) step(glm(y ~ ., family, data.frame(x, y)), k = log(n), trace = 0),
  cv.glmnet = function(x, y) coef(glmnet::cv.glmnet(x, y, family = family), s = "lambda.min")
)

seconds <- function(count) {
  sum(system.time(for (i in seq_len(count)) {
    x <- matrix(rnorm(n * p), n)
    select(x, respond(x))
  })[1:2]) / count
}
set.seed(1)
invisible(seconds(1))
count <- ceiling(0.4 / max(seconds(2), 1e-3))
cat(min(replicate(3, seconds(count))), "\n")
