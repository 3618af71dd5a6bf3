// A Quarto engine that runs nothing. Python has already hidden what must be hidden, run the
// code, and left each page in .course/pages/ as a notebook.
const EXTENSIONS = [".qmd", ".md", ".ipynb"];
let quarto;

function prepared(project, file) {
  const [folder, stem] = quarto.path.dirAndStem(quarto.path.absolute(file));
  const path = `${project.dir}/.course/pages${folder.slice(project.dir.length)}/${stem}.json`;
  try {
    return JSON.parse(Deno.readTextFileSync(path));
  } catch {
    return null;
  }
}

// See stylesheets.py.
function useKeptStylesheets(session) {
  const kept = Deno.env.get("COURSE_STYLESHEETS");
  try {
    if (kept) Deno.symlinkSync(kept, `${session}/sass`, { type: "junction" });
  } catch {
    // An earlier page of this run made the link.
  }
}

// Quarto asks Google for a brand's fonts for every PDF, and fails without a connection.
function doWithoutWebFonts() {
  const ask = globalThis.fetch;
  globalThis.fetch = (address, ...rest) =>
    ask(address, ...rest).catch((error) => {
      if (!String(address).startsWith("https://fonts.googleapis.com/")) throw error;
      console.warn("COURSE WARNING The brand's fonts could not be fetched, so PDFs have ours.");
      return new Response("");
    });
}

const listed = (value) => [value ?? []].flat();

// Only here is a page's theme known whole, with those of its folders and its format's extension.
function layeredTheme(ours, own, brand) {
  if (own === "none" || own === "pandoc") return own;
  const layered = (mode, theirs) => {
    const names = listed(theirs).filter((name) => name !== "default");
    return ["default", ...ours[mode], ...(names.includes("brand") ? [] : ["brand"]), ...names];
  };
  const pairs = listed(own).filter((entry) => typeof entry === "object");
  const common = listed(own).filter((entry) => typeof entry === "string");
  const inMode = (mode) => layered(mode, [...pairs.flatMap((pair) => listed(pair[mode])), ...common]);
  // Colours that were chosen for one background would be unreadable on another.
  const fitsDark = pairs.length > 0 || brand?.dark || (common.length === 0 && !brand?.light);
  if (!ours.dark || !fitsDark) return inMode("light");
  const darkFirst = Object.keys(pairs[0] ?? {})[0] === "dark";
  const modes = darkFirst ? ["dark", "light"] : ["light", "dark"];
  return Object.fromEntries(modes.map((mode) => [mode, inMode(mode)]));
}

// Has the last word on settings. notices.py tells the instructor of those that it overrules.
function filterFormat(_source, _options, format) {
  const { "course-theme": ours, ...metadata } = format.metadata;
  if (ours) metadata.theme = layeredTheme(ours, metadata.theme, format.render.brand);
  const pandoc = { ...format.pandoc, "embed-resources": false };
  // Maths is drawn at build time, and any other method would load a script for it.
  if (ours) pandoc["html-math-method"] = "mathml";
  if (!ours && pandoc.to !== "typst") {
    // A download needs only the filter that keeps hidden blocks out.
    pandoc.filters = pandoc.filters.filter((each) => !/\.course.extension.(?!before)/.test(each.path));
  }
  delete pandoc["self-contained"];
  if (!ours) {
    // What is set for all formats may be HTML or LaTeX.
    const foreign = (item) => /^\s*[<\\%]|\.(html?|tex|sty)$/i.test(item.text ?? item.file ?? item);
    for (const key of ["include-in-header", "include-before-body", "include-after-body"]) {
      if (pandoc[key]) pandoc[key] = listed(pandoc[key]).filter((item) => !foreign(item));
    }
  }
  return {
    ...format,
    metadata,
    pandoc,
    execute: { ...format.execute, "keep-md": false, "keep-ipynb": false },
    render: { ...format.render, "keep-typ": false, "format-links": false },
  };
}

// A PDF keeps the code that its page shows unfolded.
function withUnfoldedCode(cell) {
  const has = (pattern) => cell.source.some((line) => pattern.test(line));
  const unfolded = cell.cell_type === "code" && has(/^#\| code-fold: (false|"show")/);
  return unfolded && !has(/^#\| echo:/) ? { ...cell, source: ["#| echo: true\n", ...cell.source] } : cell;
}

function launch(project) {
  const markdownOf = (file) => {
    const cells = prepared(project, file)?.cells.filter((cell) => cell.cell_type !== "code");
    return cells?.flatMap((cell) => cell.source).join("") ?? "";
  };

  async function execute(options) {
    const { target, format } = options;
    const notebook = prepared(project, target.source);
    if (!notebook) throw new Error(`${target.source} is not a page of the student site.`);
    useKeptStylesheets(options.project?.temp?.baseDir);
    if (format.pandoc.to === "typst") notebook.cells = notebook.cells.map(withUnfoldedCode);
    const assets = quarto.jupyter.assets(target.input, format.pandoc.to);
    const result = await quarto.jupyter.toMarkdown(notebook, {
      executeOptions: options,
      language: "python",
      assets,
      execute: format.execute,
      fixups: "minimal", // The others would make the first heading a title.
      keepHidden: false,
      toHtml: quarto.format.isHtmlCompatible(format),
      toIpynb: quarto.format.isIpynbOutput(format.pandoc),
      toPresentation: quarto.format.isPresentationOutput(format.pandoc),
      figFormat: "svg",
    });
    // Scripts that outputs such as Plotly's bring along.
    const header = `${options.tempDir}/${crypto.randomUUID()}.html`;
    Deno.writeTextFileSync(header, result.dependencies?.htmlLibraries.join("\n") ?? "");
    return {
      engine: "course",
      markdown: result.cellOutputs.map((cell) => cell.markdown).join(""),
      supporting: [`${assets.base_dir}/${assets.supporting_dir}`],
      filters: [],
      includes: { "include-in-header": [header] },
      preserve: result.htmlPreserve,
      postProcess: Object.keys(result.htmlPreserve ?? {}).length > 0,
    };
  }

  return {
    name: "course",
    canFreeze: false,
    // Else the source view would show the file on disk, with its solutions.
    canKeepSource: () => false,
    markdownForFile: async (file) => quarto.mappedString.fromString(markdownOf(file)),
    partitionedMarkdown: async (file) => quarto.markdownRegex.partition(markdownOf(file)),
    target: async (file) => ({
      source: file,
      input: file,
      markdown: quarto.mappedString.fromString(markdownOf(file)),
      metadata: prepared(project, file)?.metadata.front ?? {},
    }),
    filterFormat,
    execute,
    dependencies: async () => ({ includes: {} }),
    postprocess: async (options) => quarto.text.postProcessRestorePreservedHtml(options),
  };
}

export default {
  name: "course",
  init: (api) => {
    if (!quarto) doWithoutWebFonts();
    quarto = api;
  },
  defaultExt: ".qmd",
  defaultYaml: () => [],
  defaultContent: () => [],
  validExtensions: () => EXTENSIONS,
  claimsFile: (_file, extension) => EXTENSIONS.includes(extension),
  claimsLanguage: () => false,
  canFreeze: false,
  generatesFigures: true,
  launch,
};
