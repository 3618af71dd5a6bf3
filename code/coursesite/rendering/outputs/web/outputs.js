// Draws charts and Jupyter widgets with their own libraries, which the site serves.
import { words } from "../../../language/words.js";

const loading = new Map();

function load(address) {
  if (!loading.has(address)) {
    const script = Object.assign(document.createElement("script"), { src: address });
    const loaded = new Promise((resolve, reject) => {
      script.onload = resolve;
      script.onerror = () => reject(new Error(`${address} did not load`));
    });
    loading.set(address, loaded);
    document.head.append(script);
  }
  return loading.get(address);
}

/** Unless the chart sets its own. A slide shrinks on a projector. */
const textSize = (element) => (element.closest(".reveal") ? 26 : 12);

const LIBRARIES = {
  async plotly(element, { config, ...figure }) {
    const font = { size: textSize(element), ...figure.layout?.font };
    figure.layout = { height: 450, ...figure.layout, font };
    await window.MathJax?.startup?.promise;
    await window.Plotly.newPlot(element, { ...figure, config: { responsive: true, ...config } });
  },

  async vega(element, { specification, options }) {
    // The other actions send the chart to another site.
    const actions = { export: true, source: false, compiled: false, editor: false };
    const size = textSize(element);
    const guide = { labelFontSize: size, titleFontSize: size };
    const config = { axis: guide, legend: guide, header: guide, title: { fontSize: size + 2 } };
    await window.vegaEmbed(element, specification, { renderer: "svg", actions, config, ...options });
  },

  async bokeh(element, { document: doc, roots }) {
    const views = await window.Bokeh.embed.embed_item({ doc, root_id: roots[0] }, element);
    await Promise.all([...views].map((view) => view.ready));
  },
};

async function draw(output) {
  const { kind, scripts } = output.dataset;
  if (scripts.includes("mathjax-3")) window.MathJax ??= { startup: { typeset: false } };
  // With require.js on the page, a library would register there and not as a global.
  const amd = window.define?.amd;
  if (amd) window.define.amd = undefined;
  for (const address of scripts.split(" ")) await load(address);
  if (amd) window.define.amd = amd;
  const element = output.appendChild(document.createElement("div"));
  await LIBRARIES[kind](element, JSON.parse(output.querySelector("script").textContent));
}

/** Their library finds them by itself once the page has loaded, so it can't wait to be needed. */
async function drawWidget(output) {
  const address = output.dataset.scripts;
  window.__jupyter_widgets_assets_path__ = new URL(".", new URL(address, document.baseURI)).href;
  await load(address);
  while (!output.querySelector(".widget-subarea > *")) await new Promise(requestAnimationFrame);
}

async function settle(output, drawing) {
  try {
    await drawing;
    output.dataset.state = "drawn";
  } catch (error) {
    output.dataset.state = "failed";
    output.append(words("This output can't be shown here."));
    reportError(error);
  }
}

// A chart takes its size from its place, so one on a later slide or tab waits until that shows.
const placed = new ResizeObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.contentRect.width > 0)) {
    placed.unobserve(target);
    settle(target, draw(target));
  }
});
for (const output of document.querySelectorAll(".course-output[data-kind]")) {
  if (output.dataset.kind === "widget") settle(output, drawWidget(output));
  else placed.observe(output);
}
