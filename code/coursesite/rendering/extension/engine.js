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
    const assets = quarto.jupyter.assets(target.input, format.pandoc.to);
    const result = await quarto.jupyter.toMarkdown(notebook, {
      executeOptions: options,
      language: "python",
      assets,
      execute: format.execute,
      keepHidden: false,
      toHtml: quarto.format.isHtmlCompatible(format),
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
    execute,
    dependencies: async () => ({ includes: {} }),
    postprocess: async (options) => quarto.text.postProcessRestorePreservedHtml(options),
  };
}

export default {
  name: "course",
  init: (api) => (quarto = api),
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
