// Draws what drawing.js describes. `course-glyphs`, above, holds the page's outlines.
// A formula's box is (left, top, width, height) in ems, from the start of its baseline.

// The picture, with its top left corner here. Unseen text beneath it can be searched and read out.
#let course-picture(formula, corner, width, height) = context {
  // Marks may reach past the box, and a picture would cut them off.
  let margin = 3
  let outlines = formula.glyphs.map(name => course-glyphs.at(name)).sum(default: "")
  let numbers(..values) = values.pos().map(value => repr(value * 1000)).join(" ")
  let colour = if type(text.fill) == color { rgb(text.fill).to-hex() } else { "black" }
  let svg = (
    "<svg xmlns='http://www.w3.org/2000/svg' color='" + colour + "' viewBox='"
      + numbers(-margin, -margin, width + 2 * margin, height + 2 * margin)
      + "'><defs>" + outlines + "</defs><svg overflow='visible' width='" + numbers(width)
      + "' height='" + numbers(height) + "' viewBox='" + numbers(..corner, width, height)
      + "'>" + formula.shapes + "</svg></svg>"
  )
  let size = (width: (width + 2 * margin) * 1em, height: (height + 2 * margin) * 1em)
  place(top + left, dx: -margin * 1em, dy: -margin * 1em, box(..size, {
    pdf.artifact(image(bytes(svg), format: "svg", ..size))
  }))
  let words = text(formula.words, fill: rgb(0, 0, 0, 0), bottom-edge: "baseline")
  let natural = measure(words)
  if natural.width > 0pt and width > 0 {
    let fitted = calc.min(1, (width * 1em).to-absolute() / natural.width) * 100%
    let baseline = -formula.box.at(1) * 1em - natural.height
    place(top + left, dy: baseline, scale(x: fitted, origin: left, {
      box(width: natural.width + 1pt, words)
    }))
  }
}

#let course-inline(formula) = {
  let (x, y, width, height) = formula.box
  // As with Typst's own maths, the space between lines takes up a subscript or a bracket.
  let slack = 0.35
  let above = calc.max(-y - slack, calc.min(-y, 0.65), 0)
  let below = calc.max(height + y - slack, 0)
  box(width: width * 1em, height: (above + below) * 1em, baseline: below * 1em, {
    place(top + left, dy: (above + y) * 1em, course-picture(formula, (x, y), width, height))
  })
}

// It shrinks to fit the page. One that `fills` the line has its number at the margin.
#let course-display(formula, fills: false) = block(width: 100%, layout(room => {
  let (x, y, width, height) = formula.box
  let em = 1em.to-absolute()
  let factor = calc.min(1, room.width / (width * em), page.height * 0.75 / (height * em))
  let width = if fills { room.width / (factor * em) } else { width }
  set text(size: factor * em)
  align(center, block(width: width * 1em, height: height * 1em, breakable: false, {
    course-picture(formula, if fills { (0, 0) } else { (x, y) }, width, height)
  }))
}))

// What links and Quarto's references lead to.
#let course-anchor(name, number) = place(hide[
  #math.equation(block: true, numbering: _ => number, [])#label(name)
])
