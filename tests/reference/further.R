# Writes further.json. Run from the repository's root: Rscript tests/reference/further.R
# Stacked errors come from the estimating equations and numerical derivatives, which shares
# nothing with the package's closed forms.
library(sandwich)
d <- subset(read.csv("data/nhefs.csv"), !is.na(wt82_71))
d$years <- 1 + d$seqn %% 7   # an invented exposure
d$visits <- (d$seqn %% 5) * (1 + d$exercise)   # and an invented count
a <- d$qsmk
n <- nrow(d)
X <- model.matrix(~ sex + age + I(age^2) + wt71 + factor(exercise), d)   # outcome models
Z <- model.matrix(~ sex + race + age + smokeintensity + smokeyrs, d)     # propensity model
X[, -1] <- scale(X[, -1])
Z[, -1] <- scale(Z[, -1])
tight <- glm.control(epsilon = 1e-14, maxit = 100)

jacobian <- function(f, x, h = 1e-6) sapply(seq_along(x), function(j) {
  step <- replace(0 * x, j, h)
  (f(x + step) - f(x - step)) / (2 * h)
})
# Solves sum(psi) = 0 over named blocks of parameters; reports a function of them with its errors.
# The one-step jackknife takes each unit's own derivative out of the whole before it solves.
stack <- function(psi, start, report, o) {
  unit <- if (is.null(o$cluster)) seq_len(n) else d[[o$cluster]]
  terms <- function(x) rowsum(psi(relist(x, start)), unit)
  sums <- function(x) colSums(psi(relist(x, start)))
  x <- unlist(start)
  for (i in 1:12) x <- x - solve(jacobian(sums, x), sums(x))
  stopifnot(max(abs(sums(x))) < 1e-7)
  value <- function(x) unname(report(relist(x, start)))
  whole <- jacobian(sums, x)
  slope <- jacobian(value, x)
  at <- terms(x)
  own <- array(jacobian(function(x) c(terms(x)), x), c(dim(at), length(x)))
  steps <- sapply(seq_len(nrow(at)), function(g) slope %*% solve(whole - own[g, , ], at[g, ]))
  rows <- rowsum(arms, unit)
  shrink <- 1 - (rows / rowSums(rows)) %*% (colSums(rows^2) / colSums(rows)^2)
  list(unbounded = value(x), se = sqrt(sum((at %*% t(solve(whole)) %*% slope)^2)),
       one_step_jackknife = sqrt(sum(shrink * steps^2)))
}
contrast <- function(scale) function(p) -diff(
  switch(scale, difference = p$mu, odds_ratio = qlogis(p$mu), log(p$mu)))
gamma <- glm.fit(Z, a, family = binomial(), control = tight)$coefficients
score <- function(p) Z * drop(a - plogis(Z %*% p$gamma))
weight <- function(p, o) {
  e <- pmin(drop(plogis(Z %*% p$gamma)), 1 - o$clip)
  switch(o$estimand, ATE = ifelse(a == 1, 1 / pmax(e, o$clip), 1 / (1 - pmax(e, o$clip))),
         ATT = a + (1 - a) * e / (1 - e), ATO = ifelse(a == 1, 1 - e, e))
}
arms <- cbind(a, 1 - a)

iptw <- function(y, t, o) stack(function(p) {
  w <- arms * weight(p, o)
  cbind(score(p), if (o$normalize) w * (y - outer(o$time, p$mu)) else w * y - outer(t, p$mu))
}, list(gamma = gamma, mu = c(.5, .5)), contrast(o$scale), o)

doubly <- function(y, t, o, augment) {
  link <- if (o$outcome == "death") plogis else identity
  if (o$scale == "rate_ratio") link <- function(z) o$time * exp(z + log(mean(y / o$time)))
  stack(function(p) {
    m <- link(X %*% cbind(p$b1, p$b0))
    e <- arms * (y - m)
    cbind(score(p), X * e[, 1], X * e[, 2], t * (m - outer(o$time, p$mu)) + augment * weight(p, o) * e)
  }, list(gamma = gamma, b1 = 0 * X[1, ], b0 = 0 * X[1, ], mu = c(.5, .5)), contrast(o$scale), o)
}
standardize <- function(y, t, o) doubly(y, t, o, 0)
aipw <- function(y, t, o) doubly(y, t, o, 1)

weighted_regression <- function(y, t, o) stack(function(p) {
  w <- weight(p, o) * if (o$stabilize) ifelse(a == 1, p$share, 1 - p$share) else 1
  cbind(score(p), a - p$share, cbind(a, X) * drop(w * (y - cbind(a, X) %*% p$b)))
}, list(gamma = gamma, share = mean(a), b = rep(0, ncol(X) + 1)), function(p) p$b[1], o)

entropy_balance <- function(y, t, o) stack(function(p) {
  w <- arms * exp(X %*% cbind(p$l1, p$l0))
  cbind(X * (w[, 1] - t), X * (w[, 2] - t), w * outer(y, p$mu, "-"))
}, list(l1 = 0 * X[1, ], l0 = 0 * X[1, ], mu = c(.5, .5)), contrast(o$scale), o)

cases <- function(method, ..., estimand = c("ATE", "ATT")) {
  grid <- expand.grid(estimand = estimand, ..., stringsAsFactors = FALSE)
  lapply(seq_len(nrow(grid)), function(i) {
    options <- as.list(grid[i, , drop = FALSE])
    usual <- list(outcome = "wt82_71", scale = "difference", clip = 0, normalize = TRUE, stabilize = FALSE)
    o <- modifyList(usual, options)
    o$time <- if (is.null(o$exposure)) rep(1, n) else d[[o$exposure]]
    target <- if (o$estimand == "ATE") rep(1, n) else a
    c(list(method = method, options = options), get(method)(d[[o$outcome]], target, o))
  })
}
stacked <- c(
  unlist(lapply(c("iptw", "standardize", "aipw", "entropy_balance"), function(method) c(
    cases(method), cases(method, cluster = "age"),
    cases(method, outcome = "death", scale = c("difference", "risk_ratio", "odds_ratio"))
  )), recursive = FALSE),
  unlist(lapply(c("iptw", "standardize", "aipw"), cases,
    outcome = "visits", scale = "rate_ratio", exposure = "years"), recursive = FALSE),
  cases("iptw", clip = 0.15), cases("iptw", clip = 0.4, estimand = "ATT"),
  cases("iptw", normalize = FALSE), cases("aipw", clip = 0.15),
  cases("iptw", estimand = "ATO"), cases("weighted_regression", estimand = "ATO"),
  cases("weighted_regression", cluster = "age"),
  cases("weighted_regression", stabilize = c(FALSE, TRUE), clip = c(0, 0.15)))

logit <- glm(death ~ qsmk + sex + age + I(age^2) + wt71 + factor(exercise), binomial, d, control = tight)
at <- function(...) model.matrix(terms(logit), transform(d, ...), xlev = logit$xlevels)
marginal <- function(effects) {
  V <- vcov(logit)
  g <- sapply(seq_len(ncol(V)), function(j) {
    step <- replace(0 * coef(logit), j, 1e-5 * sqrt(V[j, j]))
    mean(effects(coef(logit) + step) - effects(coef(logit) - step)) / (2 * step[j])
  })
  list(estimate = mean(effects(coef(logit))), se = sqrt(drop(g %*% V %*% g)))
}
change <- function(high, low) marginal(function(b) plogis(high %*% b) - plogis(low %*% b))
w <- weight(list(gamma = gamma), list(estimand = "ATE", clip = 0))
variance <- function(x, arm) drop(cov.wt(cbind(x[a == arm]), w[a == arm])$cov)
welch <- t.test(d$wt82_71[a == 1], d$wt82_71[a == 0])

jsonlite::write_json(list(
  covariates = "sex + age + I(age**2) + wt71 + C(exercise)",
  propensity_covariates = "sex + race + age + smokeintensity + smokeyrs",
  stacked = stacked,
  welch = list(ci = as.vector(welch$conf.int), p_value = welch$p.value),
  conditional_odds_ratio = list(
    estimate = exp(coef(logit)[["qsmk"]]), ci = unname(exp(confint.default(logit)["qsmk", ])),
    se = lapply(c(classical = "const", HC0 = "HC0", HC1 = "HC1", HC2 = "HC2", HC3 = "HC3"), function(type)
      sqrt((if (type == "const") vcov(logit) else vcovHC(logit, type))[2, 2]))),
  marginal_effects = list(
    qsmk = change(at(qsmk = 1), at(qsmk = 0)),
    `exercise[2]` = change(at(exercise = 2), at(exercise = 0)),
    age = marginal(function(b) dlogis(at() %*% b) * (b[["age"]] + 2 * b[["I(age^2)"]] * d$age))),
  weighted_variance_ratio = lapply(d[c("age", "wt71")], function(x) variance(x, 1) / variance(x, 0))
), "tests/reference/further.json", auto_unbox = TRUE, digits = I(10), pretty = TRUE)
