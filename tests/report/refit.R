# Fits each formula of a report's model.csv again with lmerTest, and prints its
# tests as CSV. Run it in the folder of the report's tables.

models <- read.csv("model.csv")
models <- unique(models[models$formula != "", c("measure", "formula")])
data <- read.csv("model_data.csv", check.names = FALSE, na.strings = "")

# Near a variance of zero an optimiser can stop short, so the best one counts.
best_fit <- function(formula) {
  fits <- lapply(c("bobyqa", "Nelder_Mead"), function(optimizer) {
    control <- lme4::lmerControl(optimizer, check.conv.singular = "ignore")
    lmerTest::lmer(formula, data, control = control)
  })
  fits[[which.min(vapply(fits, lme4::REMLcrit, numeric(1)))]]
}

refit <- function(measure, formula) {
  tests <- anova(best_fit(as.formula(formula)))
  effect <- gsub("factor\\(|\\)|_z$", "", rownames(tests))
  data.frame(
    measure,
    effect = gsub(":", " * ", effect),
    df1 = tests$NumDF,
    df2 = tests$DenDF,
    f = tests$`F value`,
    p = tests$`Pr(>F)`
  )
}

tests <- Map(refit, models$measure, models$formula)
write.csv(do.call(rbind, tests), stdout(), row.names = FALSE)
