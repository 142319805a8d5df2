# The fastest exact solver on a CSV whose first column is y: its CPU seconds, then the positions of
# the predictors that it selects. Prints nothing if the solver is not installed.
# Usage: Rscript exact.R FILE linear|logistic|poisson BIC|AIC
arguments <- commandArgs(TRUE)
data <- read.csv(arguments[1])
family <- arguments[2]
criterion <- arguments[3]
x <- as.matrix(data[-1])
package <- if (family == "linear") "lmSubsets" else "BranchGLM"
if (!suppressWarnings(require(package, character.only = TRUE, quietly = TRUE))) quit()

# Each returns a flag for the intercept, and one for each predictor.
linear <- function() unlist(lmSelect(x, data$y, penalty = criterion)$subset[1, ])
general <- function() {
  law <- if (family == "logistic") binomial() else poisson()
  found <- coef(VariableSelection(y ~ .,
    data = data, family = law$family, link = law$link, metric = criterion,
    type = "switch branch and bound", showprogress = FALSE, parallel = FALSE
  ))
  found != 0
}
search <- if (family == "linear") linear else general

seconds <- function(calls) sum(system.time(for (i in seq_len(calls)) search())[1:2]) / calls
least <- sum(system.time(selected <- search())[1:2])
if (least < 1) least <- min(replicate(3, seconds(ceiling(0.1 / max(least, 0.01)))))
cat(least, which(selected[-1]), "\n")
