# Fits every subset that respects the hierarchy, for each case of test_selection_against_r.py.
# Writes CASE.csv (the data), CASE.models (terms, AIC, BIC) and, for the model that BIC selects,
# CASE.coefficients and CASE.fitted. CASE.errors has the full model's standard errors.
suppressMessages({library(MASS); library(nnet); library(splines)})
setwd(commandArgs(TRUE)[1])
invisible(Sys.setlocale("LC_COLLATE", "C"))  # for the same baselines
tight <- glm.control(epsilon = 1e-12, maxit = 100)

every_subset <- function(name, data, left, terms, fit, fixed = "1") {
  write.csv(data, paste0(name, ".csv"), row.names = FALSE)
  data <- read.csv(paste0(name, ".csv"), stringsAsFactors = TRUE)
  subsets <- lapply(seq_len(2^length(terms)) - 1, function(m) terms[bitwAnd(m, 2^(seq_along(terms) - 1)) > 0])
  subsets <- Filter(function(s) all(unlist(strsplit(s, ":")) %in% s), subsets)
  fits <- lapply(subsets, function(s) fit(as.formula(paste(left, "~", paste(c(fixed, s), collapse = "+"))), data))
  models <- data.frame(terms = sapply(subsets, paste, collapse = "+"), aic = sapply(fits, AIC), bic = sapply(fits, BIC))
  write.csv(models, paste0(name, ".models"), row.names = FALSE)
  best <- fits[[which.min(models$bic)]]
  write(na.omit(c(t(coef(best)), best$zeta)), paste0(name, ".coefficients"), 1)
  full <- fits[[length(fits)]]
  write(suppressMessages(sqrt(diag(vcov(full, complete = FALSE)))), paste0(name, ".errors"), 1)
  write(t(fitted(best)), paste0(name, ".fitted"), 1)
}

options(digits = 15)
linear <- function(f, d) lm(f, d)
every_subset("cement", cement, "y", c("x1", "x2", "x3", "x4"), linear)
every_subset("longley", longley, "Employed", setdiff(names(longley), "Employed"), linear)
every_subset("curves", mtcars, "log(mpg)", c("poly(hp, 2)", "bs(disp, df=4)", "log(wt)", "factor(cyl)", "I(qsec^2)"), linear)
every_subset("splines", mtcars, "mpg", c("ns(wt, 3)", "bs(hp, df=4)", "ns(qsec, knots=c(17, 19))"), linear)
beyond <- transform(mtcars, wt = 2 * wt - 3, hp = 2 * hp - 150, qsec = 2 * qsec - 18)
beyond$mpg <- suppressWarnings(predict(lm(mpg ~ ns(wt, 3) + bs(hp, df=4), mtcars), beyond))
write.csv(beyond, "beyond.csv", row.names = FALSE)
every_subset("weighted", mtcars[c("mpg", "wt", "hp", "qsec", "carb", "drat")], "mpg", c("wt", "hp", "qsec"),
  function(f, d) lm(f, d, weights = carb), "offset(drat)")
every_subset("insurance", Insurance, "Claims", c("factor(District)", "Group", "Age", "Group:Age"),
  function(f, d) glm(f, poisson, d, control = tight), "offset(log(Holders))")
every_subset("counted", transform(warpbreaks, w = rep(0:2, 18)), "breaks", c("wool", "tension"),
  function(f, d) glm(f, poisson, d[d$w > 0, ], weights = w, control = tight))
every_subset("birthwt", birthwt, "low", c("age", "lwt", "smoke", "ht", "age:smoke"),
  function(f, d) glm(f, binomial, d, control = tight))
every_subset("esoph", transform(esoph, n = ncases + ncontrols, share = ncases / (ncases + ncontrols)),
  "cbind(ncases, ncontrols)", c("agegp", "alcgp", "tobgp"), function(f, d) glm(f, binomial, d, control = tight))
every_subset("quine", quine, "Days", c("Eth", "Age", "Lrn", "Age:Lrn"),
  function(f, d) glm.nb(f, d, control = glm.control(epsilon = 1e-10, maxit = 100)))
every_subset("ordinal", housing, "factor(Sat, c('Low', 'Medium', 'High'))", c("Infl", "Type", "Cont"),
  function(f, d) polr(f, d, weights = Freq, Hess = TRUE, control = list(reltol = 1e-14)))
every_subset("multinomial", housing, "Sat", c("Infl", "Type", "Cont"),
  function(f, d) multinom(f, d, weights = Freq, Hess = TRUE, trace = FALSE, reltol = 1e-14, maxit = 1000))
