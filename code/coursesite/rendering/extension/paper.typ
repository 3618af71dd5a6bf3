// No date, so that the same page gives the same file.
#set document(date: none)
#set table(inset: (x: 6pt, y: 3.5pt))
#show table: set text(size: 9pt, number-width: "tabular")
#show table: set par(justify: false)
#show table: it => block(stroke: (y: 0.7pt), inset: (y: 1pt), it)
#show table.cell.where(y: 0): strong
#show figure.caption: set text(size: 9.5pt)
#show figure.where(kind: "quarto-float-tbl"): set block(breakable: true)
// Figures with a label are of Quarto's own kind. The others have no number in the notes either.
#show figure.where(kind: image): set figure(numbering: none)
// A table that fits on one page is not split.
#show figure.where(kind: "quarto-float-tbl"): it => layout(room => {
  block(width: 100%, breakable: measure(it, width: room.width).height > 0.9 * room.height, it)
})
// A picture shrinks to its column and its page. Formulas, which come as bytes, see to themselves.
#show image: it => if type(it.source) == bytes { it } else {
  layout(room => {
    let (width, height) = measure(it, ..if it.width != auto and it.width.ratio != 0% { (width: room.width) })
    let factor = calc.min(room.width / calc.max(width, 1pt), 0.8 * page.height / calc.max(height, 1pt))
    if factor < 1 { scale(factor * 100%, reflow: true, it) } else { it }
  })
}
// A callout or a question stays in one piece, unless it would then run off the page.
#show block.where(breakable: false, width: 100%): it => context {
  if measure(it, width: 0.7 * page.width).height < 0.75 * page.height { return it }
  block(width: 100%, fill: it.fill, stroke: it.stroke, inset: it.inset, radius: it.radius, it.body)
}
#show figure.caption.where(position: top): it => block(sticky: true, it)
#show heading: set block(above: 1.5em, below: 0.8em)
// A long run of signs in code may break anywhere, or it would leave the page.
#show raw: it => {
  show regex("\S{50,}"): run => run.text.clusters().join(sym.zws)
  it
}
