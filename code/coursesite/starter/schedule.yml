timezone: America/Chicago
start: 2027-02-08
end: 2027-02-26

weekly:
  - days: [Tue]
    time: 10:00-11:15
    room: Main Hall

office-hours:
  - days: [Thu]
    time: 14:00-15:00
    room: Room 12

meetings:
  - date: 2027-02-09                # Or: week 1 Tue. The time and room come from 'weekly'.
    title: Averages settle down
    pages: [lectures/first-lecture.qmd, labs/first-lab.qmd]
    due: 2027-02-12 17:00
    # release: 2027-02-08 09:00     # The pages are absent until then.
    # solutions: 2027-02-13 09:00   # Without this, solutions never appear.

  - date: 2027-02-15
    until: 2027-02-19
    title: Reading week
    holiday: true

  - date: 2027-02-23
    title: Writing with Quarto
    links:
      - title: Markdown basics
        url: https://quarto.org/docs/authoring/markdown-basics.html
