# Works the main results of a Snapback report out again, from the export alone.
#
#   Rscript analysis.R EXPORT [OUT]
#
# EXPORT is the folder that `snapback export` wrote, with the report's
# --exclude. The results are printed, and written to the folder OUT if you name
# one. It needs the packages car, lmerTest and ordinal. The next report
# replaces this file, so copy it before you change it.

# What the report analysed. `cells` gives the factors' levels in each condition.
outcomes <- list()

read_table <- function(folder, name) {
  file <- file.path(folder, "data", paste0("description-", name, "_data.csv"))
  if (!file.exists(file)) stop(folder, " is no export: it lacks ", file)
  read.csv(
    file,
    colClasses = "character", check.names = FALSE, na.strings = "",
    encoding = "UTF-8"
  )
}

# The rounds that count, each with its player's other answers.
read_rounds <- function(folder) {
  rounds <- read_table(folder, "rounds")
  people <- read_table(folder, "participants")
  keys <- c("session", "participant")
  answers <- setdiff(grep("^q_", names(people), value = TRUE), names(rounds))
  rounds <- merge(rounds, people[c(keys, answers)], by = keys)
  rounds <- rounds[order(as.numeric(rounds$visit)), ]
  # A person's later visits belong to the session of their first.
  is_pilot <- rounds$excluded_why %in% "pilot"
  person <- paste(rounds$plan_id, is_pilot, rounds$person)
  first <- match(person, person)
  is_later <- rounds$visit != rounds$visit[first]
  rounds$played_in <- rounds$session
  rounds$session[is_later] <- rounds$session[first][is_later]
  rounds$person <- paste(rounds$session, rounds$person)
  rounds$completed_pct <- 100 * (rounds$outcome == "completed")
  rounds$condition_number <- rounds$condition
  rounds[rounds$analysed == "true", ]
}

check_columns <- function(rounds, columns) {
  lacking <- setdiff(columns, names(rounds))
  if (length(lacking) > 0) {
    stop("the export lacks ", lacking[1], "; a public one needs --publish")
  }
}

# For each round, its player's first answer to a background question.
background <- function(rounds, column) {
  check_columns(rounds, column)
  answered <- rounds[!is.na(rounds[[column]]), ]
  answered[[column]][match(rounds$person, answered$person)]
}

# A session's level is its people's answer or, if they differ, all of theirs.
session_levels <- function(answers, sessions) {
  level <- function(own) {
    paste(sort(unique(own), method = "radix"), collapse = " / ")
  }
  ifelse(is.na(answers), NA, ave(answers, sessions, FUN = level))
}

# Each round's sum of these columns, or NA if it has none of them.
total <- function(rounds, columns) {
  check_columns(rounds, columns)
  values <- do.call(cbind, lapply(rounds[columns], as.numeric))
  ifelse(rowSums(!is.na(values)) > 0, rowSums(values, na.rm = TRUE), NA)
}

as_factor <- function(levels) {
  numbers <- suppressWarnings(as.numeric(levels))
  rank <- if (anyNA(numbers)) tolower(levels) else numbers
  factor(levels, unique(levels[order(rank, method = "radix")]))
}

# An outcome's rounds, with its factors and the two parts of its ratio.
rounds_of <- function(outcome, all) {
  own <- all$player_kind == outcome$player_kind &
    all$agent %in% outcome$agent &
    (is.null(outcome$version) | all$agent_version %in% outcome$version) &
    all$mock_answers == outcome$mock_answers &
    all$rules_version %in% outcome$rules_versions &
    (is.null(outcome$sessions) | all$played_in %in% outcome$sessions)
  if (!any(own)) stop("this export does not have the report's sessions")
  keys <- c("plan_id", "condition_number", "seat")
  all <- all[own, ]
  rounds <- all[c("session", "person", keys)]
  rounds$sum <- outcome$times * total(all, outcome$sums)
  rounds$count <- if (is.null(outcome$over)) 1 else total(all, outcome$over)
  for (name in outcome$covariates) {
    rounds[[name]] <- as.numeric(background(all, name))
  }
  for (name in outcome$answered) rounds[[name]] <- background(all, name)
  rounds <- merge(rounds, outcome$cells, by = keys)
  for (name in outcome$answered) {
    rounds[[name]] <- session_levels(rounds[[name]], rounds$session)
  }
  needed <- c("person", outcome$covariates, outcome$answered)
  rounds <- rounds[complete.cases(rounds[needed]), ]
  for (name in c(outcome$within, outcome$between)) {
    rounds[[name]] <- as_factor(rounds[[name]])
  }
  rounds
}

# A row for each person in each cell.
cells_of <- function(outcome, rounds) {
  rounds <- rounds[!is.na(rounds$sum) & !is.na(rounds$count), ]
  keys <- c("person", outcome$within, outcome$between)
  cell <- do.call(paste, c(rounds[keys], sep = "\r"))
  rounds$count <- ave(rounds$count, cell, FUN = sum)
  rounds$value <- ave(rounds$sum, cell, FUN = sum) / rounds$count
  rounds[!duplicated(cell) & rounds$count > 0, ]
}

# Each session's mean of a covariate, over the people in these rows.
session_means <- function(rows, name) {
  people <- rows[!duplicated(rows$person), ]
  tapply(people[[name]], people$session, mean)
}

check_people <- function(outcome, cells) {
  if (length(unique(cells$person)) != outcome$people) {
    stop(
      "the export has other people in ", outcome$measure, " than the report; ",
      "make both from the same sessions, with the same --exclude"
    )
  }
}

crossed <- function(names) {
  if (length(names) > 0) paste0("`", names, "`", collapse = " * ") else "1"
}

# A term as the report names it: its factors in the plan's order.
effect_name <- function(term, outcome) {
  parts <- gsub("factor\\(|[)`]|_z$", "", strsplit(term, ":")[[1]])
  known <- c(outcome$within, outcome$between)
  if (all(parts %in% known) && length(parts) <= 3) {
    paste(intersect(known, parts), collapse = " * ")
  } else {
    NA
  }
}

# Near a variance of zero an optimiser can stop short, so the best one counts.
best_fit <- function(formula, data) {
  # The coding sways Satterthwaite's degrees of freedom. The report's is R's.
  before <- options(contrasts = c("contr.treatment", "contr.poly"))
  on.exit(options(before))
  fits <- lapply(c("bobyqa", "Nelder_Mead"), function(optimizer) {
    control <- lme4::lmerControl(optimizer, check.conv.singular = "ignore")
    suppressWarnings(lmerTest::lmer(formula, data, control = control))
  })
  fits[[which.min(vapply(fits, lme4::REMLcrit, numeric(1)))]]
}

mixed_model <- function(outcome, rounds) {
  cells <- cells_of(outcome, rounds)
  check_people(outcome, cells)
  asked <- if (outcome$follow_up) cells else rounds
  for (name in outcome$covariates) {
    means <- session_means(asked, name)[cells$session]
    cells[[paste0(name, "_z")]] <- as.numeric(scale(means))
  }
  if (outcome$shared) {
    cells <- cells[!duplicated(cells[c("session", outcome$within)]), ]
  }
  cells[[outcome$measure]] <- cells$value
  tests <- anova(best_fit(as.formula(outcome$formula), cells))
  data.frame(
    term = rownames(tests), test = "model",
    df1 = tests$NumDF, df2 = tests$DenDF, f = tests$`F value`
  )
}

# One term of car's multivariate ANOVA as a univariate test, with
# Greenhouse and Geisser's correction.
corrected_test <- function(term, fit) {
  scale <- solve(crossprod(fit$P[[term]]))
  error <- fit$SSPE[[term]] %*% scale
  width <- ncol(error)
  epsilon <- min(1, sum(diag(error))^2 / (width * sum(error * t(error))))
  df1 <- width * fit$df[[term]]
  df2 <- width * fit$error.df
  effect <- sum(diag(fit$SSP[[term]] %*% scale))
  data.frame(
    term, test = "anova", df1 = epsilon * df1, df2 = epsilon * df2,
    f = (effect / df1) / (sum(diag(error)) / df2)
  )
}

# Of the sessions' means over their people who have every cell.
classic_anova <- function(outcome, rounds) {
  cells <- cells_of(outcome, rounds)
  grid <- expand.grid(lapply(cells[outcome$within], function(it) {
    factor(levels(it), levels(it))
  }))
  cells <- cells[table(cells$person)[cells$person] >= nrow(grid), ]
  check_people(outcome, cells)
  sessions <- cells[!duplicated(cells$session), ]
  for (name in outcome$covariates) {
    means <- session_means(cells, name)[sessions$session]
    sessions[[name]] <- as.numeric(means - mean(means))
  }
  by <- if (nrow(grid) > 0) interaction(cells[outcome$within]) else 1
  means <- tapply(cells$value, data.frame(cells$session, by), mean)
  sessions$means <- means[sessions$session, ]
  terms <- c(crossed(outcome$between), outcome$covariates)
  model <- lm(reformulate(terms, "means"), sessions)
  if (nrow(grid) == 0) {
    tests <- car::Anova(model, type = 3)
    return(data.frame(
      term = rownames(tests), test = "anova",
      df1 = tests$Df, df2 = model$df.residual, f = tests$`F value`
    ))
  }
  design <- reformulate(crossed(outcome$within))
  fit <- car::Anova(model, idata = grid, idesign = design, type = 3)
  do.call(rbind, lapply(fit$terms, corrected_test, fit))
}

labelled <- function(outcome, tests) {
  effect <- vapply(tests$term, function(term) {
    as.character(effect_name(term, outcome))
  }, "")
  own <- data.frame(outcome[c("group", "seats", "measure", "primary")])
  cbind(own, effect, tests[-1], row.names = NULL)[!is.na(effect), ]
}

tests_of <- function(outcome, all) {
  message("Testing ", outcome$measure, "...")
  analyse <- if (is.null(outcome$formula)) classic_anova else mixed_model
  tests <- labelled(outcome, analyse(outcome, rounds_of(outcome, all)))
  # Where the sessions do not differ, an F would be made of rounding errors.
  tests[tests$effect %in% outcome$untested, c("df1", "df2", "f")] <- NA
  tests
}

# A cumulative link model of every single rating, which does not take the
# scale's points to be evenly spaced. Its tests are Wald's.
ordinal_model <- function(outcome, all) {
  rounds <- rounds_of(outcome, all)
  rounds <- rounds[!is.na(rounds$sum), ]
  if (outcome$asked_once) {
    rounds <- rounds[!duplicated(rounds[c("person", outcome$within)]), ]
  }
  rounds$rating <- ordered(rounds$sum)
  fixed <- crossed(c(outcome$within, outcome$between))
  people <- length(unique(rounds$person))
  sessions <- length(unique(rounds$session))
  has_partners <- people > sessions
  # clmm takes fewer random effects than ratings.
  with_slopes <- has_partners * sessions + people * (1 + length(outcome$within))
  random <- c(
    if (has_partners) "(1 | session)",
    if (!is.null(outcome$within)) "(1 | person)",
    if (with_slopes < nrow(rounds)) {
      sprintf("(0 + `%s_z` | person)", outcome$within)
    }
  )
  for (name in outcome$covariates) {
    rounds[[name]] <- as.numeric(scale(rounds[[name]]))
  }
  formula <- reformulate(c(fixed, outcome$covariates, random), "rating")
  fitter <- if (length(random) > 0) ordinal::clmm else ordinal::clm
  fit <- fitter(formula, data = rounds)
  # The variances are taken as known, since one at zero has no standard error.
  known <- names(coef(fit))
  covariance <- solve(fit$Hessian[known, known])
  design <- model.matrix(reformulate(fixed), rounds)
  term_names <- labels(terms(reformulate(fixed)))
  tests <- lapply(seq_along(term_names), function(index) {
    own <- colnames(design)[attr(design, "assign") == index]
    chi2 <- coef(fit)[own] %*% solve(covariance[own, own], coef(fit)[own])
    p <- pchisq(chi2, length(own), lower.tail = FALSE)
    data.frame(term = term_names[index], df = length(own), chi2, p, note = NA)
  })
  labelled(outcome, do.call(rbind, tests))
}

# An ordinal model can fail where the others do not, as when the ratings of two
# conditions hardly overlap. It then gives its reason, and no p.
try_ordinal_model <- function(outcome, all) {
  message("Fitting an ordinal model of ", outcome$measure, "...")
  failed <- function(trouble) {
    data.frame(
      outcome[c("group", "seats", "measure", "primary")],
      effect = NA, df = NA, chi2 = NA, p = NA,
      note = paste("no fit:", gsub("\\s+", " ", conditionMessage(trouble)))
    )
  }
  tryCatch(ordinal_model(outcome, all), error = failed, warning = failed)
}

show <- function(table, name, out) {
  if (is.null(table)) return()
  cat("\n", name, "\n", sep = "")
  print(table, digits = 4, row.names = FALSE)
  if (!is.na(out)) {
    dir.create(out, showWarnings = FALSE, recursive = TRUE)
    write.csv(table, file.path(out, name), row.names = FALSE, na = "")
  }
}

main <- function(export, out) {
  if (is.na(export)) stop("name the export's folder: Rscript analysis.R EXPORT")
  options(contrasts = c("contr.sum", "contr.poly"), width = 200)
  all <- read_rounds(export)
  if (any(all$player_kind == "bot")) message("This export has BOT DATA.")
  if (any(all$mock_answers == "true")) message("It has MADE-UP ANSWERS.")
  for (outcome in Filter(function(it) is.null(it$sums), outcomes)) {
    message(outcome$measure, " needs more than rounds, and is left out.")
  }
  known <- Filter(function(it) !is.null(it$sums), outcomes)
  if (length(known) == 0) return(message("There is nothing to test."))
  tests <- do.call(rbind, lapply(known, tests_of, all))
  tests$p <- pf(tests$f, tests$df1, tests$df2, lower.tail = FALSE)
  # Without one of its members, a family cannot be corrected.
  is_whole <- tests$primary & length(known) == length(outcomes)
  holm <- function(p) p.adjust(p, "holm")
  tests$p_holm <- ave(ifelse(is_whole, tests$p, NA), tests$group, FUN = holm)
  show(tests, "tests.csv", out)
  rated <- Filter(function(it) it$ordinal, known)
  ordinal <- do.call(rbind, lapply(rated, try_ordinal_model, all))
  show(ordinal, "ordinal.csv", out)
}

arguments <- commandArgs(trailingOnly = TRUE)
invisible(main(arguments[1], arguments[2]))
