timezone: America/Chicago
meetings:
  - date: 2027-02-02 10:00
    minutes: 75
    title: What a causal effect is
    pages: [lectures/causal-effects.qmd, labs/potential-outcomes.qmd]
    due: 2027-02-09 17:00

  - date: 2027-02-09 10:00
    minutes: 75
    title: Weighting and regression
    pages: [lectures/iptw-and-regression.qmd, labs/weighting.qmd]
    due: 2027-02-16 17:00

  - date: 2027-02-16 10:00
    minutes: 75
    title: When a model is wrong
    pages: [lectures/regression-adjustment.qmd, labs/omitted-variables.qmd]
    due: 2027-02-23 17:00

  - date: 2027-02-23 10:00
    minutes: 75
    title: Odds ratios and risk differences
    pages: [lectures/collapsibility.qmd, labs/odds-ratios.qmd]
    due: 2027-03-02 17:00

  - date: 2027-03-02
    title: Reading week
    holiday: true
    links:
      - title: "Hernán and Robins, Causal Inference: What If, chapters 12 and 13"
        url: https://miguelhernan.org/whatifbook

  - date: 2027-03-09 10:00
    minutes: 75
    title: Auditing an analysis
    pages: [labs/audit.qmd, lectures/original-tables.qmd]
    due: 2027-03-16 17:00

  - date: 2027-03-16 10:00
    minutes: 75
    title: Does adjustment work?
    pages: [lectures/benchmark.qmd, labs/job-training.qmd]
    due: 2027-03-23 17:00
