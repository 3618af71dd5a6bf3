# Writes refits.json. Run from the repository's root: Rscript tests/reference/refits.R
# Every estimate is a plain lm or glm, and every jackknife fits them again without each unit.
library(sandwich)
library(clubSandwich)
tight <- glm.control(epsilon = 1e-12, maxit = 100)
gap <- function(y, a, w) weighted.mean(y[a == 1], w[a == 1]) - weighted.mean(y[a == 0], w[a == 0])
score <- function(X, a) suppressWarnings(glm.fit(X, a, family = binomial(), control = tight))$fitted.values
predicted <- function(X, y, rows) {
  b <- lm.fit(X[rows, ], y[rows])$coefficients
  drop(X %*% ifelse(is.na(b), 0, b))
}
balancing <- function(X, rows, goal) {
  l <- 0 * goal
  for (i in 1:40) {
    w <- drop(exp(X[rows, ] %*% l))
    l <- l - 0.7 * solve(crossprod(X[rows, ], w * X[rows, ]), colSums(w * X[rows, ]) - goal * sum(rows))
  }
  drop(exp(X %*% l)) * rows
}
estimates <- function(X, y, a, entropy = TRUE) {
  e <- score(X, a)
  w <- ifelse(a == 1, 1 / e, 1 / (1 - e))
  m1 <- predicted(X, y, a == 1)
  m0 <- predicted(X, y, a == 0)
  c(iptw = gap(y, a, w), standardize = mean(m1 - m0),
    weighted_regression = unname(lm.wfit(cbind(a, X), y, w)$coefficients[1]),
    aipw = mean(m1 - m0 + w * ifelse(a == 1, y - m1, m0 - y)),
    entropy_balance = if (entropy) gap(y, a, balancing(X, a == 1, colMeans(X)) + balancing(X, a == 0, colMeans(X))))
}
jackknife <- function(X, y, a, unit, ...) {
  fits <- sapply(unique(unit), function(g) estimates(X[unit != g, ], y[unit != g], a[unit != g], ...))
  as.list(sqrt((ncol(fits) - 1) * rowMeans((fits - rowMeans(fits))^2)))
}

d <- subset(read.csv("data/nhefs.csv"), !is.na(wt82_71))
X <- model.matrix(~ sex + race + scale(age) + scale(wt71) + scale(smokeyrs), d)
men <- subset(d, sex == 0 & age >= 25 & age <= 35)
size <- (men$ht / 100)^2
M <- model.matrix(~ I(wt71 / size) + cholesterol + factor(hbp) + factor(exercise) + I(marital == 2) +
  factor(ifelse(alcoholfreq == 5, 2, pmin(alcoholfreq, 3))) + race + school + age, men)
change <- (men$wt82 - men$wt71) / size
set.seed(1)
resampled <- replicate(2000, with(list(i = sample(nrow(M), replace = TRUE)), {
  e <- score(M[i, ], men$qsmk[i])
  gap(change[i], men$qsmk[i], ifelse(men$qsmk[i] == 1, 1 / e, 1 / (1 - e)))
}))

line <- lm(wt82_71 ~ qsmk + sex + race + age + wt71 + smokeyrs, d)
logit <- glm(death ~ qsmk + sex + race + age + wt71 + smokeyrs, binomial, d, control = tight)
clustered <- function(fit, type, unit = d$school) sqrt(vcovCR(fit, unit, type)[2, 2])
satterthwaite <- function(fit, unit) with(coef_test(fit, "CR2", cluster = unit)[2, ], list(se = SE, df = df_Satt))
d$years <- 1 + d$seqn %% 7
d$visits <- (d$seqn %% 5) * (1 + d$exercise)
rates <- glm(visits ~ qsmk + offset(log(years)), poisson, d, control = tight)

nsw <- read.csv("data/nsw.csv")
survey <- subset(nsw, treat == 1 | experiment == 0)
N <- model.matrix(~ age + I(age^2) + educ + black + hisp + marr + nodegree + re74 + re75, survey)
att <- function(N, s, clip = 0) with(list(e = pmin(score(N, s$treat), 1 - clip)),
  gap(s$re78, s$treat, ifelse(s$treat == 1, 1, e / (1 - e))))
e <- score(N, survey$treat)
kept <- e >= 0.01 & e <= 0.99
trial <- lm(re78 ~ treat, subset(nsw, experiment == 1))
treated <- survey$treat == 1
Ns <- cbind(1, scale(N[, -1]))

jsonlite::write_json(list(
  covariates = "sex + race + age + wt71 + smokeyrs",
  jackknife = list(
    lecture = jackknife(M, change, men$qsmk, men$seqn, entropy = FALSE),
    first_400 = jackknife(X[1:400, ], d$wt82_71[1:400], d$qsmk[1:400], 1:400),
    by_age = jackknife(X, d$wt82_71, d$qsmk, d$age)),
  lecture_bootstrap = sd(resampled),
  by_school = list(
    regression = lapply(c(HC0 = "CR0", survey = "CR1", HC1 = "CR1S", HC2 = "CR2", HC3 = "CR3"), clustered, fit = line),
    regression_default = satterthwaite(line, d$school),
    naive_default = satterthwaite(lm(wt82_71 ~ qsmk, d), d$school),
    logit = lapply(c(HC0 = "CR0", HC3 = "CR3"), clustered, fit = logit)),
  bell_mccaffrey = satterthwaite(update(line, data = d[1:80, ]), 1:80),
  rate_ratio = list(estimate = exp(coef(rates)[[2]]), HC0 = sqrt(vcovHC(rates, "HC0")[2, 2])),
  nsw = list(
    experiment = coef(trial)[[2]], experiment_se = sqrt(vcov(trial)[2, 2]),
    naive = gap(survey$re78, survey$treat, rep(1, nrow(N))),
    att = att(N, survey), att_clipped = att(N, survey, 0.3),
    att_trimmed = att(N[kept, ], survey[kept, ]), trimmed = sum(!kept), treated_trimmed = sum(!kept & treated),
    att_with_over_50 = att(cbind(N, survey$age > 50), survey),
    ate = gap(survey$re78, survey$treat, ifelse(treated, 1 / e, 1 / (1 - e))),
    ato = gap(survey$re78, survey$treat, ifelse(treated, 1 - e, e)),
    regression = lm.fit(cbind(survey$treat, N), survey$re78)$coefficients[[1]],
    standardize = mean((survey$re78 - predicted(N, survey$re78, !treated))[treated]),
    entropy_balance = gap(survey$re78, survey$treat, treated + balancing(Ns, !treated, colMeans(Ns[treated, ]))))
), "tests/reference/refits.json", auto_unbox = TRUE, digits = I(10), pretty = TRUE)
