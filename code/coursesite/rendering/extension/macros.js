// Finds the macros that a course defines, in TeX or in its settings for MathJax.

/** How many groups in braces, or names, each command takes. */
const ARGUMENTS = {
  newcommand: 2,
  renewcommand: 2,
  providecommand: 2,
  DeclareMathOperator: 2,
  DeclarePairedDelimiter: 3,
  newenvironment: 3,
  renewenvironment: 3,
  definecolor: 3,
  require: 1,
  usepackage: 1,
  def: 2,
  gdef: 2,
  let: 2,
};
const COMMAND = new RegExp(`\\\\(${Object.keys(ARGUMENTS).join("|")})(?![A-Za-z])\\*?`, "g");
const BETWEEN = /(?:\s|=|\[[^\]]*\])*/y;
const NAME = /\\(?:[A-Za-z]+|.)/y;

export const defines = (tex) => tex.search(COMMAND) >= 0;

/** Each definition in a text that may hold anything else too. */
export function definitionsIn(source) {
  const text = source.replace(/^\s*%.*/gm, "");
  const found = [];
  let end = 0;
  for (const { 0: opening, 1: command, index } of text.matchAll(COMMAND)) {
    if (index < end) continue;
    end = index + opening.length;
    for (let count = 0; count < ARGUMENTS[command]; count++) {
      const parameters = count === 1 && command.endsWith("def");
      end = endOfArgument(text, parameters ? Math.max(end, text.indexOf("{", end)) : end);
    }
    found.push(forMathJax(command, text.slice(index + opening.length, end), opening));
  }
  return found;
}

function forMathJax(command, rest, opening) {
  if (command === "usepackage") return `\\require${rest.replace(/\[.*?\]/, "")}`;
  if (command === "DeclarePairedDelimiter") return `\\require{mathtools}${opening}${rest}`;
  if (command === "providecommand" || command.endsWith("newcommand")) return `\\newcommand${rest}`;
  return opening + rest;
}

function endOfArgument(text, start) {
  const after = (pattern, from) => {
    pattern.lastIndex = from;
    return pattern.test(text) ? pattern.lastIndex : from;
  };
  let position = after(BETWEEN, start);
  if (text[position] !== "{") return after(NAME, position);
  for (let depth = 0; position < text.length; position++) {
    if (text[position] === "\\") position++;
    else if (text[position] === "{") depth++;
    else if (text[position] === "}" && --depth === 0) break;
  }
  return position + 1;
}

/** What scripts would tell MathJax 2, 3 or 4. */
export function settingsIn(texts) {
  const settings = { macros: {}, environments: {}, packages: [], numbering: "none" };
  for (const [, script] of texts.join("\n").matchAll(/<script\b[^>]*>(.*?)<\/script>/gis)) {
    for (const given of script.includes("MathJax") ? configured(script) : []) {
      const tex = given?.tex ?? given?.TeX ?? {};
      Object.assign(settings.macros, tex.macros, tex.Macros);
      Object.assign(settings.environments, tex.environments);
      const packages = tex.packages?.["[+]"] ?? tex.packages ?? tex.extensions;
      if (Array.isArray(packages)) {
        const names = packages.map((name) => name.replace(/\.js$/, ""));
        settings.packages.push(...names.filter((name) => !/^no(undefined|errors)$/i.test(name)));
      }
      const numbering = tex.tags ?? tex.equationNumbers?.autoNumber ?? settings.numbering;
      settings.numbering = numbering.toLowerCase();
    }
  }
  return settings;
}

function configured(script) {
  const given = [];
  const window = { MathJax: { Hub: { Config: (options) => given.push(options) } } };
  try {
    new Function("window", `with (window) {\n${script}\n}`)(window);
  } catch {
    // It went on to use the browser. What it had set by then still counts.
  }
  return [...given, window.MathJax];
}
