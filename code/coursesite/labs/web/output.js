// Whatever Python sends is shown as text or as an image, never as markup.

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Backticks mark code. Unchanged text is left alone, or a screen reader would repeat it. */
export function setText(holder, text) {
  if (holder.dataset.text === text) return holder;
  holder.dataset.text = text;
  const parts = text.split("`").map((part, n) => (n % 2 ? element("code", {}, part) : part));
  holder.replaceChildren(...parts.filter(Boolean));
  return holder;
}

function tableOf([names, ...rows], caption) {
  const head = element("tr", {}, ...names.map((name) => element(name ? "th" : "td", { scope: "col" }, name)));
  const body = rows.map(([label, ...cells]) =>
    element("tr", {}, element("th", { scope: "row" }, label), ...cells.map((cell) => element("td", {}, cell))),
  );
  const parts = [element("caption", {}, caption), element("thead", {}, head), element("tbody", {}, ...body)];
  return element("div", { className: "lab-table", tabIndex: 0 }, element("table", {}, ...parts));
}

/** A labkit.showing.Piece. */
export function showPiece(output, { text, image, width, keeps_colours: keepsColours, table }) {
  const last = output.lastElementChild;
  if (image) output.append(element("img", { src: image, alt: text, width, className: keepsColours ? "" : "lab-ink" }));
  else if (table.length) output.append(tableOf(table, text));
  else if (last?.className === "lab-text") last.append(text);
  else output.append(element("pre", { className: "lab-text", tabIndex: 0 }, text));
}
