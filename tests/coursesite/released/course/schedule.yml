timezone: America/Chicago
meetings:
  - date: 2027-02-09 10:00
    minutes: 75
    title: Averages settle down
    pages: [lectures/first-lecture.qmd, labs/first-lab.qmd]
    due: 2027-02-16 17:00
    # release: 2027-02-08 09:00     # The pages are absent until then.
    # solutions: 2027-02-17 09:00   # Without this, solutions never appear.

  - date: 2027-02-16
    title: Reading week
    holiday: true

  - date: 2027-02-23 10:00
    minutes: 75
    title: Writing with Quarto
    links:
      - title: Markdown basics
        url: https://quarto.org/docs/authoring/markdown-basics.html
