// Turns what MathJax typeset into HTML and Typst. Both draw the same outlines.

// MathJax measures in thousandths of an em, and sizes its pictures by this x-height.
const EX = 442;
const BREAK_WIDTHS = [0, 111, 167, 222, 278, 333];
// What MathJax's style sheet would do, which a PDF does not have.
const RULES = {
  "mjx-solid": { "stroke-width": 70, fill: "none" },
  "mjx-dashed": { "stroke-width": 70, fill: "none", "stroke-dasharray": 140 },
  "mjx-dotted": {
    "stroke-width": 70,
    fill: "none",
    "stroke-dasharray": "0,140",
    "stroke-linecap": "round",
  },
};
const UNUSED = /^(data-|id$|class$|pointer-events$|xlink:href$|transform$)/;
const SHIFT = /^translate\(\s*([-\d.e]+)[ ,]*([-\d.e]*)\)\s*/;

const escaped = (text) => text.replace(/[&<>"\n]/g, (sign) => `&#${sign.charCodeAt(0)};`);
const quoted = (text) => `"${text.replace(/[\\"]/g, "\\$&").replace(/\s/g, " ")}"`;
const rounded = (number, places = 0) => Number(number.toFixed(places));
const inEx = (length) => `${rounded(length / EX, 3)}ex`;
const inEm = (length) => rounded(length / 1000, 3);

function element(name, attributes, content = "") {
  const given = Object.entries(attributes).filter(([, value]) => value !== undefined);
  const list = given.map(([key, value]) => ` ${key}="${escaped(String(value))}"`).join("");
  return `<${name}${list}>${content}</${name}>`;
}

/** `tree` is the formula's MathML. `labels` are those that it defines. */
export function drawing(container, tree, { tex, display, label, labels }) {
  const found = { glyphs: {}, links: [] };
  const pieces = [];
  let gap = { width: 0, forced: false };
  for (const child of container.children) {
    if (child.kind === "svg") pieces.push({ ...piece(child, found), gap });
    else gap = { width: BREAK_WIDTHS[child.attributes.size] ?? 0, forced: child.attributes.newline };
  }
  if (!pieces.some(({ shapes }) => shapes)) return { ...found, words: "", html: "", typst: "" };
  // Quarto has made the anchor of its own label.
  const anchors = labels.filter(({ name, id }) => id && name !== label);
  const number = labels.find(({ name }) => name === label)?.tag;
  const html = element(
    "span",
    {
      class: display ? "math display course-maths" : "math inline",
      "data-tex": tex.trim(),
      "data-number": number,
    },
    anchors.map(({ id }) => element("span", { id })).join("") +
      pieces.map(asHtml).join("") +
      element("span", { class: "course-mathml" }, mathml(tree)),
  );
  const words = textOf(tree).replace(/[\u2061-\u2064]/g, "");
  const call = (each, index) => asTypst(each, display, quoted(index ? "" : words), index);
  return { ...found, words, html, typst: pieces.map(call).join("") };
}

function piece(svg, found) {
  // One with a number is as wide as the page, and has no view box.
  const { viewBox, "data-mjx-viewBox": least } = svg.attributes;
  const [left, top, width, height] = (viewBox ?? least).split(" ").map(Number);
  const own = { glyphs: {}, links: found.links };
  const shapes = svg.children.map((child) => flattened(child, 0, 0, own)).join("");
  Object.assign(found.glyphs, own.glyphs);
  return { left, top, width, height, fills: !viewBox, shapes, glyphs: Object.keys(own.glyphs) };
}

/** MathJax nests a group for each part of the formula. Most only move what they hold. */
function flattened(node, x, y, found) {
  if (node.kind === "#text") return escaped(node.value);
  const given = node.attributes;
  if (given["data-hitbox"] || given["data-id-align"]) return "";
  const [shift = "", right = 0, up = 0] = given.transform?.match(SHIFT) ?? [];
  const further = given.transform?.slice(shift.length) ?? "";
  [x, y] = [x + Number(right), y + Number(up)];
  const kept = Object.entries(given).filter(([name]) => !UNUSED.test(name));
  const attributes = { ...Object.fromEntries(kept), ...RULES[given.class] };
  const inside = (x, y) => node.children.map((child) => flattened(child, x, y, found)).join("");
  // Quarto's scripts fail on a link inside a picture.
  if (node.kind === "a") found.links.push(given.href);
  if (node.kind === "a" || (node.kind === "g" && !further && !kept.length)) return inside(x, y);

  const moved = x || y ? `translate(${rounded(x)},${rounded(y)})` : "";
  attributes.transform = `${moved} ${further}`.trim() || undefined;
  if (node.kind === "use") {
    const name = given["xlink:href"].slice(1);
    const id = name.replace(/^MJX-(NCM-)?/, "mj-");
    const { defs } = MathJax.startup.output.fontCache;
    const outline = defs.children.find((path) => path.attributes.id === name).attributes.d;
    found.glyphs[id] = element("path", { id, d: outline });
    return element("use", { href: `#${id}`, ...attributes });
  }
  if (node.kind === "svg") {
    // Safari and Typst mistake a transform on an inner picture.
    const { transform, ...rest } = attributes;
    const overflow = given.preserveAspectRatio && "visible";
    return element("g", { transform }, element("svg", { ...rest, overflow }, inside(0, 0)));
  }
  if (given["data-bgcolor"]) attributes.class = "course-shade";
  if (node.kind === "g" && given.fill && given.fill !== "currentColor") {
    attributes.class = "course-tint";
    attributes.style = `--tint:${given.fill};${given.style ?? ""}`;
  }
  const content = inside(0, 0);
  if (node.kind === "g" && !content) return "";
  return element(node.kind, attributes, content);
}

function asHtml({ left, top, width, height, fills, shapes, gap }, index) {
  const style = [
    `vertical-align:${inEx(-top - height)}`,
    ...(fills ? [`min-width:${inEx(width)}`] : []),
    ...(gap.width ? [`margin-left:${inEx(gap.width)}`] : []),
  ];
  const attributes = {
    "aria-hidden": true,
    width: fills ? "100%" : inEx(width),
    height: inEx(height),
    viewBox: fills ? undefined : [left, top, width, height].join(" "),
    style: style.join(";"),
  };
  const space = gap.forced ? "<br>" : element("span", { class: "course-break" }, " ");
  return (index ? space : "") + element("svg", attributes, shapes);
}

/** Calls a function of maths.typ. */
function asTypst({ left, top, width, height, fills, shapes, glyphs, gap }, display, words, index) {
  const box = [left, top, width, height].map(inEm).join(", ");
  const names = glyphs.map((id) => `${quoted(id)},`).join("");
  const fields = `box: (${box}), glyphs: (${names}), shapes: ${quoted(shapes)}, words: ${words}`;
  if (display || fills) return `#course-display((${fields}), fills: ${fills});`;
  const space = gap.forced ? "#linebreak();" : `#h(${inEm(gap.width)}em, weak: true);`;
  return `${index ? space : ""}#course-inline((${fields}));`;
}

/** For screen readers. */
function mathml(node) {
  if (node.kind === "text") return escaped(node.getText());
  const content = node.childNodes.map(mathml).join("");
  if (node.isInferred) return content;
  const given = { ...node.attributes.getAllAttributes() }; // Without what it inherits.
  const name = { TeXAtom: "mrow", mlabeledtr: "mtr" }[node.kind] ?? node.kind;
  const { display, mathvariant, notation, linethickness } = given;
  const block = display === "block" ? display : undefined;
  return element(name, { display: block, mathvariant, notation, linethickness }, content);
}

function textOf(node) {
  if (node.kind === "text") return node.getText();
  return node.childNodes.map(textOf).join(/^m(table|tr|labeledtr)$/.test(node.kind) ? " " : "");
}
