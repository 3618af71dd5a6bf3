// The engine for plain `quarto render`, to which every page is blank. See hooks.py.
const EXTENSIONS = [".qmd", ".md", ".ipynb", ".rmd"];
const FRONT = { pagetitle: "Building", format: { html: { theme: "none", minimal: true } } };
let quarto;

function launch() {
  const blank = () => quarto.mappedString.fromString("");
  return {
    name: "blank",
    canFreeze: false,
    canKeepSource: () => false,
    markdownForFile: async () => blank(),
    partitionedMarkdown: async () => quarto.markdownRegex.partition(""),
    target: async (file) => ({ source: file, input: file, markdown: blank(), metadata: FRONT }),
    // No settings of the course's own may read a file, or leave one behind.
    filterFormat: (_source, _options, format) => ({
      ...format,
      metadata: { ...format.metadata, listing: undefined, filters: undefined },
      pandoc: { ...format.pandoc, filters: [] },
      execute: { ...format.execute, "keep-md": false, "keep-ipynb": false },
    }),
    execute: async () => ({ engine: "blank", markdown: "", supporting: [], filters: [] }),
    dependencies: async () => ({ includes: {} }),
    postprocess: async () => {},
  };
}

export default {
  name: "blank",
  init: (api) => (quarto = api),
  defaultExt: ".qmd",
  defaultYaml: () => [],
  defaultContent: () => [],
  validExtensions: () => EXTENSIONS,
  claimsFile: (_file, extension) => EXTENSIONS.includes(extension.toLowerCase()),
  claimsLanguage: () => false,
  canFreeze: false,
  generatesFigures: false,
  launch,
};
