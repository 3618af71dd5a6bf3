# Writes graphs.json. Run from the repository's root: Rscript tests/reference/graphs.R
library(dagitty)
set.seed(1)
cases <- replicate(30, simplify = FALSE, {
  order <- sample(c("A", "Y", "P", "Q", "R", "S", "T", "U"))
  order[sort(match(c("A", "Y"), order))] <- c("A", "Y")
  pairs <- combn(order, 2)
  arrows <- paste(pairs[1, ], "->", pairs[2, ])
  edges <- paste(arrows[runif(28) < 0.4 | arrows == "A -> Y"], collapse = "; ")
  graph <- dagitty(paste("dag {", edges, "}"))
  hidden <- intersect("U", names(graph))
  latents(graph) <- hidden
  list(edges = jsonlite::unbox(edges), unobserved = hidden,
       minimal = unname(lapply(adjustmentSets(graph, "A", "Y"), function(set) sort(as.character(set)))))
})
writeLines(c("[", paste(sapply(cases, jsonlite::toJSON), collapse = ",\n"), "]"), "tests/reference/graphs.json")
