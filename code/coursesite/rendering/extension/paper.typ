// No date, so that the same page gives the same file.
#set document(date: none)
#set table(inset: (x: 6pt, y: 3.5pt))
#show table: set text(size: 9pt, number-width: "tabular")
#show table: set par(justify: false)
#show table: it => block(stroke: (y: 0.7pt), inset: (y: 1pt), it)
#show table.cell.where(y: 0): strong
#show figure.caption: set text(size: 9.5pt)
#show figure.where(kind: "quarto-float-tbl"): set block(breakable: true)
// A table that fits on one page is not split.
#show figure.where(kind: "quarto-float-tbl"): it => layout(room => {
  block(width: 100%, breakable: measure(it, width: room.width).height > 0.9 * room.height, it)
})
// A picture shrinks to its column.
#show image: it => if type(it.source) == bytes { it } else { layout(room => {
  let width = measure(it).width
  if width > room.width { scale(room.width / width * 100%, reflow: true, it) } else { it }
}) }
#show figure.caption.where(position: top): it => block(sticky: true, it)
#show heading: set block(above: 1.5em, below: 0.8em)
