# For each formula in formulas.txt: lm's BIC and its predictions for new.csv, or NA where R fails.
suppressMessages(library(splines))
setwd(commandArgs(TRUE)[1])
data <- read.csv("data.csv", stringsAsFactors = TRUE)
new <- read.csv("new.csv", stringsAsFactors = TRUE)
fit <- function(text) {
  model <- lm(as.formula(text), data, na.action = na.fail)
  c(BIC(model), fitted(model), predict(model, new))
}
failed <- function(error) rep(NA, 1 + nrow(data) + nrow(new))
results <- sapply(readLines("formulas.txt"), function(text) {
  tryCatch(suppressWarnings(fit(text)), error = failed)
})
write.table(t(results), "results.txt", row.names = FALSE, col.names = FALSE)
