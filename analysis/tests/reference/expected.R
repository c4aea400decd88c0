# Makes up small tables, analyses them with R and car, and writes both to
# expected.csv for ../stats.rs. Run it in this folder: Rscript expected.R

set.seed(361)
lines <- "name,values"

emit <- function(name, values) {
  text <- paste(sprintf("%.12g", values), collapse = " ")
  lines <<- c(lines, paste0(name, ",", text))
}

# One row a session, with unequal spreads so that sphericity fails.
make_table <- function(name, sessions, means) {
  cells <- length(means)
  noise <- matrix(rnorm(sessions * cells), sessions) %*%
    diag(runif(cells, 0.4, 2.5))
  table <- round(sweep(noise, 2, means, "+") + rnorm(sessions, sd = 2), 2)
  emit(paste(name, "table"), t(table))
  table
}

emit_anova <- function(name, sessions, levels, step) {
  table <- make_table(name, sessions, 10 + step * seq_len(prod(levels)))
  factors <- setNames(lapply(levels, gl, k = 1), letters[seq_along(levels)])
  fit <- suppressWarnings(summary(car::Anova(
    lm(y ~ 1, list(y = table)),
    idata = expand.grid(rev(factors)),
    idesign = reformulate(paste(names(factors), collapse = "*")),
    type = 3
  ), multivariate = FALSE))
  for (effect in rownames(fit$univariate.tests)[-1]) {
    row <- fit$univariate.tests[effect, ]
    corrected <- c(1, row[6])
    if (row[2] > 1) corrected <- fit$pval.adjustments[effect, 1:2]
    eta <- row[1] / (row[1] + row[3])
    emit(paste(name, effect), c(row[c(2, 4, 5, 6)], corrected, eta))
  }
}

emit_contrast <- function(name, sessions, difference) {
  table <- make_table(name, sessions, c(difference, 0))
  test <- t.test(table[, 1], table[, 2], paired = TRUE)
  bounds <- vapply(c(0.975, 0.025), function(chance) {
    gap <- function(ncp) pt(test$statistic, test$parameter, ncp) - chance
    suppressWarnings(uniroot(gap, c(-37, 37), tol = 1e-13)$root)
  }, numeric(1))
  emit(name, c(
    test$estimate, test$stderr, test$statistic, test$p.value, test$conf.int,
    c(test$statistic, bounds) / sqrt(sessions)
  ))
}

emit_anova("one", 7, 4, 0.8)
emit_anova("two", 10, c(5, 2), 0.15)
emit_anova("three", 14, c(3, 2, 4), 0.05)
emit_anova("strong", 30, c(3, 3), 4)

emit_contrast("pair", 2, 0.5)
emit_contrast("few", 6, -2)
emit_contrast("many", 40, 2)

p <- c(0.04, 0.001, 0.6, 0.012, 0.011, 0.7)
emit("holm table", p)
emit("holm", p.adjust(p, "holm"))

latency <- c(0, 100, 200, 400, 800)
fits <- coef(lm(t(make_table("slope", 8, 60 - 0.004 * latency)) ~ latency))
test <- t.test(fits[2, ])
emit("slope", c(mean(fits[1, ]), test$estimate, test$conf.int, test$p.value))

# Every resample of five sessions. Each session's curve falls, so there is at
# most one root and no choice to make.
curves <- t(replicate(5, round(rnorm(1, 3, 2) - cumsum(runif(5, 0, 1.6)), 3)))
emit("crossing table", t(curves))
root <- function(picks) approx(colMeans(curves[picks, ]), latency, 0)$y
roots <- apply(expand.grid(rep(list(1:5), 5)), 1, root)
ends <- quantile(roots, c(0.025, 0.975), na.rm = TRUE)
emit("crossing", c(root(1:5), ends, mean(is.na(roots))))

# Each row is an effect size, alpha and the power wanted.
cases <- rbind(
  c(0.5, 0.05, 0.8), c(0.2, 0.01, 0.95), c(1.3, 0.005, 0.9), c(0.03, 0.05, 0.8)
)
emit("power table", t(cases))
for (type in c("paired", "two.sample")) {
  emit(paste("power", type), apply(cases, 1, function(case) {
    solve <- function(...) {
      power.t.test(
        delta = case[1], sig.level = case[2], type = type, strict = TRUE, ...
      )
    }
    least <- ceiling(solve(power = case[3], tol = 1e-9)$n)
    c(least, solve(n = least)$power, solve(n = 3)$power)
  }))
}

# Groups are crossed factors x and y, and the covariate is z. Each session's
# levels, from 0, and its covariate are a table of their own.
emit_mixed <- function(name, levels, groups, sizes, covariate) {
  people <- expand.grid(lapply(groups, gl, k = 1))
  people <- people[rep(seq_along(sizes), sizes), , drop = FALSE]
  terms <- paste(names(groups), collapse = "*")
  z <- round(rnorm(sum(sizes), 30, 8) + as.integer(people$x), 1)
  emit(paste(name, "sessions table"), t(cbind(data.matrix(people) - 1, z)))
  means <- 10 + 0.3 * seq_len(prod(levels))
  people$table <- make_table(name, sum(sizes), means)
  people$z <- z - mean(z)
  factors <- setNames(lapply(levels, gl, k = 1), letters[seq_along(levels)])
  model <- lm(
    reformulate(c(terms, if (covariate) "z"), "table"), people,
    contrasts = lapply(groups, function(count) "contr.sum")
  )
  fit <- suppressWarnings(summary(car::Anova(
    model,
    idata = expand.grid(rev(factors)),
    idesign = reformulate(paste(names(factors), collapse = "*")),
    type = 3
  ), multivariate = FALSE))
  for (effect in rownames(fit$univariate.tests)[-1]) {
    row <- fit$univariate.tests[effect, ]
    corrected <- c(1, row[6])
    if (effect %in% rownames(fit$pval.adjustments)) {
      corrected <- fit$pval.adjustments[effect, 1:2]
    }
    sorted <- paste(sort(strsplit(effect, ":")[[1]]), collapse = ":")
    eta <- row[1] / (row[1] + row[3])
    emit(paste(name, sorted), c(row[c(2, 4, 5, 6)], corrected, eta))
  }
}

emit_mixed("equal", 3, c(x = 2), c(8, 8), FALSE)
emit_mixed("unequal", c(4, 2), c(x = 3), c(5, 11, 8), FALSE)
emit_mixed("covaried", 3, c(x = 2), c(9, 9), TRUE)
emit_mixed("crossed", c(3, 2), c(x = 2, y = 3), c(3, 6, 4, 7, 2, 5), TRUE)

# The first seven sessions are one group. The second column is a covariate.
table <- make_table("groups", 19, c(5, 20))
first <- seq_len(19) <= 7
test <- t.test(table[first, 1], table[!first, 1])
pooled <- t.test(table[first, 1], table[!first, 1], var.equal = TRUE)$statistic
bounds <- vapply(c(0.975, 0.025), function(chance) {
  gap <- function(ncp) pt(pooled, 17, ncp) - chance
  suppressWarnings(uniroot(gap, c(-37, 37), tol = 1e-13)$root)
}, numeric(1))
emit("groups", c(
  test$statistic, test$parameter, test$p.value, test$conf.int,
  c(pooled, bounds) / sqrt(7 * 12 / 19)
))
fit <- lm(table[, 1] ~ table[, 2] + first)
emit("groups adjusted", c(coef(summary(fit))[3, -2], confint(fit)[3, ]))

# Alpha by Hoyt's analysis of variance, which shares no step with the formula.
table <- make_table("alpha", 15, 1:5)
squares <- anova(lm(c(table) ~ factor(row(table)) + factor(col(table))))[, 3]
emit("alpha", 1 - squares[3] / squares[1])

# A Weibull function is a binomial model of the logarithm of the difference.
# With the criterion as an offset, fixing the threshold leaves one slope, whose
# deviance gives the profile.
emit_weibull <- function(name, guess, differences, trials) {
  span <- 0.98 - guess
  link <- structure(list(
    linkfun = function(mu) log(-log(1 - (mu - guess) / span)),
    linkinv = function(eta) guess + span * (1 - exp(-exp(eta))),
    mu.eta = function(eta) span * exp(eta - exp(eta)),
    valideta = function(eta) TRUE
  ), class = "link-glm")
  right <- rbinom(
    length(differences), trials, link$linkinv(2 * log(differences / 60))
  )
  emit(paste(name, "table"), rbind(differences, right, trials))
  model <- function(x, start, offset = NULL) {
    glm.fit(
      x, cbind(right, trials - right),
      start = start, offset = offset, family = binomial(link),
      control = list(epsilon = 1e-13, maxit = 200), intercept = FALSE
    )
  }
  best <- model(cbind(1, log(differences)), c(-8, 2))
  level <- link$linkfun(0.794)
  threshold <- exp((level - best$coefficients[1]) / best$coefficients[2])
  excess <- function(at) {
    fixed <- model(
      cbind(log(differences / at)), 1.5, rep(level, length(differences))
    )
    fixed$deviance - best$deviance - qchisq(0.97, 1)
  }
  ends <- vapply(c(0.6, 1.5), function(far) {
    uniroot(excess, sort(threshold * c(1, far)), tol = 1e-9)$root
  }, numeric(1))
  emit(name, c(threshold, best$coefficients[2], ends))
}

emit_weibull("two-interval", 0.5, c(15, 30, 45, 60, 90, 130), 60)
emit_weibull("yes-no", 0.05, c(10, 25, 50, 75, 100), 25)

latencies <- c(0, 50, 100, 200, 300, 400, 800)
ratings <- round(6 - latencies / 200 + rnorm(length(latencies), sd = 0.4), 2)
emit("spline table", ratings)
fit <- lm(ratings ~ splines::ns(latencies, df = 3))
emit("spline", predict(fit, data.frame(latencies = c(0, 75, 250, 650))))

writeLines(lines, "expected.csv")
