course:
  title: Causal inference
  id: causal-inference
  colour: "#0b5d8a"
  runtime: auto
  sources: public  # The labs are for practice, so their solutions may show in the repository.

bibliography: references.bib

# These let plain `quarto render` and `quarto preview` work too.
project:
  type: website
  pre-render: course hook before
  post-render: course hook after
metadata-files: [.course/quarto.yml]
