course:
  title: My course
  instructor: Course staff
  colour: "#0b5d8a"
  # logo: logo.svg
  # url: https://NAME.github.io/REPOSITORY/
  # Students' saved answers and the calendar's events are filed under this id. Keep it.
  id: my-course

# lang: es   # The language of the site's own words and dates.

# These let plain `quarto render` and `quarto preview` work too.
project:
  type: website
  pre-render: course hook before
  post-render: course hook after
metadata-files: [.course/quarto.yml]
