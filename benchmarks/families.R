# CPU seconds that R takes to fit every subset of a data set's columns, scaled up from a random
# sample of subsets. Usage: Rscript families.R FILE FAMILY SUBSETS
args <- commandArgs(TRUE)
data <- read.csv(args[1])
fit <- switch(args[2],
  "binomial" = function(d) glm(cbind(y, 10 - y) ~ ., binomial, d),
  "negative-binomial" = function(d) MASS::glm.nb(y ~ ., d),
  "ordinal" = function(d) MASS::polr(factor(y) ~ ., d),
  "multinomial" = function(d) nnet::multinom(factor(y) ~ ., d, trace = FALSE)
)
p <- ncol(data) - 1
set.seed(1)
subsets <- lapply(seq_len(as.integer(args[3])), function(i) data[c(TRUE, runif(p) < 0.5)])
seconds <- function() system.time(for (d in subsets) BIC(fit(d)))[[1]]
cat(min(seconds(), seconds(), seconds()) / length(subsets) * 2^p, "\n")
