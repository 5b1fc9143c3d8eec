# R's expansion of random formulas, its fits of them, and its transforms.
source("tests/reference/common.R")
set.seed(1)
row_count <- 80
formula_count <- 120

data <- data.frame(
  a = round(runif(row_count, 1, 3), 3),
  b = round(rnorm(row_count), 3),
  c = round(rlnorm(row_count), 3),
  g = sample(c("p", "q", "r"), row_count, replace = TRUE),
  h = sample(c("u", "v"), row_count, replace = TRUE),
  y = round(rnorm(row_count), 3)
)
variables <- c("a", "b", "c", "g", "h", "log(a)", "poly(c, 2)")

# Operands are often left without parentheses, which tests the precedence.
draw_formula <- function(depth) {
  if (depth == 0 || runif(1) < 0.15) return(sample(variables, 1))
  operator <- sample(c("+", "-", ":", "*", "/", "%in%", "^"), 1, prob = c(6, 1, 2, 2, 1, 1, 1))
  left <- draw_formula(depth - 1)
  if (operator == "^") return(sprintf("(%s)^%d", left, sample(2:3, 1)))
  text <- paste(left, operator, draw_formula(depth - 1))
  if (runif(1) < 0.5) sprintf("(%s)", text) else text
}

cases <- list()
while (length(cases) < formula_count) {
  text <- paste0(draw_formula(3), sample(c("", " - 1", " + 0", " - 1 + 1"), 1, prob = c(5, 1, 1, 1)))
  formula <- as.formula(paste("y ~", text))
  labels <- attr(terms(formula), "term.labels")
  if (length(labels) == 0) next
  matrix <- model.matrix(formula, data)
  cases[[length(cases) + 1]] <- list(
    formula = text,
    labels = I(labels),
    columns = I(colnames(matrix)),
    rss = deviance(lm(formula, data))
  )
}

new <- c(0.01, 1, 2.5, 20)
polynomials <- poly(data$c, 6)
save_reference("formulas", list(
  data = data,
  cases = cases,
  new = new,
  poly = predict(polynomials, new),
  scale = c(scale(data$c)),
  scale_uncentred = c(scale(data$c, center = FALSE))
))
