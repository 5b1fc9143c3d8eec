# Fit R's methods to each sample in the working directory; see simulated_accuracy.py.
suppressPackageStartupMessages(library(mgcv))

with_band <- function(at, df) cbind(at$fit, qt(0.975, df) * at$se.fit)
by_loess <- function(d, new) {
  # With more rows, R runs out of memory for the standard errors.
  if (nrow(d) > 2000) return(cbind(predict(loess(y ~ ., d, statistics = "none"), new), NA))
  at <- predict(loess(y ~ ., d), new, se = TRUE)
  with_band(at, at$df)
}
by_gam <- function(d, new) {
  distinct <- nrow(unique(d[names(new)]))
  k <- min(c(40, 30, 90)[ncol(new)], distinct - (distinct == nrow(d)))
  basis <- if (ncol(new) == 1) "cr" else "tp"
  term <- sprintf("y ~ s(%s, bs = '%s', k = %d)", toString(names(new)), basis, k)
  model <- gam(as.formula(term), data = d, method = "REML")
  with_band(predict(model, new, se.fit = TRUE), model$df.residual)
}
by_smooth_spline <- function(d, new) cbind(predict(smooth.spline(d$x0, d$y), new$x0)$y, NA)
by_naive_bayes <- function(d, new) {
  model <- e1071::naiveBayes(d[names(new)], factor(d$y))
  cbind(predict(model, new, type = "raw")[, 2], NA)
}
smoothers <- list("mgcv, REML" = by_gam, "R's loess" = by_loess)
methods <- list(
  curve = c(smoothers, "smooth.spline" = by_smooth_spline),
  surface = smoothers,
  volume = smoothers,
  classes = list("e1071" = by_naive_bayes)
)

task <- commandArgs(TRUE)
d <- read.csv("train.csv")
new <- read.csv("new.csv")
answers <- list()
for (i in unique(d$sample)) for (name in names(methods[[task]])) {
  queries <- new[new$sample == i, -1, drop = FALSE]
  answer <- tryCatch(
    suppressWarnings(methods[[task]][[name]](d[d$sample == i, -1], queries)),
    error = function(error) matrix(NA, nrow(queries), 2)
  )
  answers[[length(answers) + 1]] <- data.frame(
    sample = i, method = name, fit = answer[, 1], margin = answer[, 2]
  )
}
write.csv(do.call(rbind, answers), "answers.csv", row.names = FALSE)
