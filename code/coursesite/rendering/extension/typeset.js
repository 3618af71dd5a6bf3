// Runs in Deno: MathJax answers each line of JSON, a page's formulas, with a line of drawings.
import { drawing } from "./drawing.js";
import { defines, definitionsIn, settingsIn } from "./macros.js";

const ALWAYS = ["base", "ams", "newcommand", "textmacros", "require", "autoload", "configmacros"];
// An extension's macros are tried last, since some give common names a new meaning.
const ON_DEMAND = ["mathtools", "centernot", "upgreek", "gensymb", "textcomp", "units", "cases"];
// LaTeX packages that courses use for their PDFs, and MathJax lacks.
const STAND_INS = {
  bm: ["\\boldsymbol{#1}", 1],
  mathbbm: ["\\mathbb{#1}", 1],
  mathds: ["\\mathbb{#1}", 1],
  ensuremath: ["{#1}", 1],
  xspace: "",
};
// A longer formula in a line of text may break, so that it fits a phone.
const UNBROKEN_EM = 6;
const METRICS = { em: 16, ex: 8, containerWidth: 480 };

const [folder] = Deno.args;
const load = (path) => (0, eval)(Deno.readTextFileSync(path));
globalThis.MathJax = {
  loader: {
    paths: { mathjax: `${folder}/mathjax`, fonts: `${folder}/@mathjax` },
    require: load,
    load: ["adaptors/liteDOM", "input/tex", "output/svg"],
  },
  svg: { fontCache: "global" },
  startup: { typeset: false },
};
load(`${folder}/mathjax/startup.js`);
await MathJax.startup.promise;
const { mathjax } = MathJax._.mathjax;
const { STATE } = MathJax._.core.MathItem;
const { AbstractTags, TagsFactory } = MathJax._.input.tex.Tags;
const { output } = MathJax.startup;

/** Numbers whatever has a label, and with `numbering` all that LaTeX or MathJax would. */
class Tags extends AbstractTags {
  numbering = "none";

  getTag(force) {
    if (this.label) this.#number();
    return super.getTag(force);
  }

  finalize(node, environment) {
    const unnumbered = this.numbering === "all" && !this.history.length;
    if (environment.display && (this.label || unnumbered)) this.#number();
    return super.finalize(node, environment);
  }

  autoTag() {
    if (this.numbering !== "none") this.#number();
  }

  formatId(name) {
    return name.startsWith("eq-") ? name : `tex-${name.replace(/[^\w:.-]/g, "_")}`;
  }

  formatUrl(id) {
    return `#${id}`;
  }

  #number() {
    super.autoTag();
  }
}
TagsFactory.add("course", Tags);

class Page {
  /** `texts` may hold macros: as TeX, or in a script that sets MathJax up. */
  static async open(texts) {
    const page = new Page();
    const { macros, environments, packages, numbering } = settingsIn(texts);
    page.input = new MathJax._.input.tex_ts.TeX({
      packages: ALWAYS,
      macros: { ...STAND_INS, ...macros },
      environments,
      tags: "course",
      ignoreDuplicateLabels: true,
      maxBuffer: 200_000,
      formatError(_input, error) {
        throw error;
      },
    });
    page.tags = Object.assign(page.input.parseOptions.tags, { numbering });
    page.document = mathjax.document("", { InputJax: page.input, OutputJax: output });
    // Backwards, so that the first of two definitions holds until the page reaches the second.
    const definitions = texts.flatMap(definitionsIn).reverse();
    for (const tex of [...packages.map((name) => `\\require{${name}}`), ...definitions]) {
      // One that is meant for LaTeX alone does no harm until it is used.
      await page.convert(tex, { end: STATE.COMPILED }).catch(() => {});
    }
    return page;
  }

  convert(tex, options) {
    const convert = () => this.document.convert(tex, { ...METRICS, ...options });
    return mathjax.handleRetriesFor(convert);
  }

  /** A tree of MathML. */
  async parse(tex, display) {
    try {
      return await this.convert(tex, { display, end: STATE.COMPILED });
    } catch (error) {
      const known = !["UndefinedControlSequence", "UnknownEnv"].includes(error.id);
      const extension = known ? null : await this.#extensionFor(error.message);
      if (!extension) throw error;
      await this.convert(`\\require{${extension}}`, { end: STATE.COMPILED });
      return this.parse(tex, display);
    }
  }

  async #extensionFor(complaint) {
    const name = complaint.match(/[A-Za-z]+\*?(?='?$)/)?.[0];
    const { MapHandler } = MathJax._.input.tex.MapHandler;
    const { ConfigurationHandler } = MathJax._.input.tex.Configuration;
    for (const extension of ON_DEMAND.filter((each) => !this.#tried.has(each))) {
      await MathJax.loader.load(`[tex]/${extension}`);
      const maps = Object.values(ConfigurationHandler.get(extension).handler).flat();
      if (maps.some((map) => MapHandler.getMap(map)?.contains(name))) {
        this.#tried.add(extension);
        return extension;
      }
    }
  }

  #tried = new Set();

  async draw({ tex, display, label, number }) {
    const source = withNumber({ tex, label, number });
    const before = this.tags.allCounter;
    const tree = await this.parse(source, display);
    const labels = Object.entries(this.tags.labels).map(([name, { id, tag }]) => ({ name, id, tag }));
    if (this.tags.redo) {
      const cause = "It refers to a \\label that is not on this page (on slides, outside notes-only)";
      throw new Error(cause);
    }
    const counted = this.tags.allCounter !== before;
    const typeset = (breaks) => {
      this.tags.allCounter = before;
      output.options.linebreaks.inline = breaks;
      return this.convert(source, { display });
    };
    let container = await typeset(false);
    // One that holds a line break has no view box.
    const [, , width = Infinity] = container.children[0].attributes.viewBox?.split(" ") ?? [];
    if (!display && width > UNBROKEN_EM * 1000) container = await typeset(true);
    const drawn = drawing(container, tree, { tex, display, label, labels });
    const alone = !(counted || labels.length || drawn.links.length || defines(tex));
    return { ...drawn, labels, alone };
  }
}

/** `label` and `number` are Quarto's. Without a number, the equation takes the page's next. */
function withNumber({ tex, label, number }) {
  const tag = number && !/\\tag\b/.test(tex) ? `\\tag{${number}}` : "";
  return `${tex}\n${tag}${label ? `\\label{${label}}` : ""}`;
}

async function answer({ definitions, formulas }) {
  const texts = [...definitions];
  const wanted = formulas.filter((formula) => !formula.known);
  let page = await Page.open(texts);
  // A reference may come before its label.
  if (wanted.some(({ tex }) => /\\(eq)?ref\b/.test(tex))) {
    for (const each of wanted) await page.parse(withNumber(each), each.display).catch(() => {});
    const { allLabels } = page.tags;
    page = await Page.open(texts);
    page.tags.allLabels = allLabels;
  }
  const drawings = [];
  for (const formula of formulas) {
    const failed = (error) => ({ error: error.message });
    drawings.push(formula.known ? {} : await page.draw(formula).catch(failed));
  }
  return drawings;
}

let pending = "";
for await (const text of Deno.stdin.readable.pipeThrough(new TextDecoderStream())) {
  const lines = (pending + text).split("\n");
  pending = lines.pop();
  for (const line of lines) console.log(JSON.stringify(await answer(JSON.parse(line))));
}
