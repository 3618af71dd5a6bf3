// Starts Pyodide from the packs of a launch (see launch.py) and answers the requests of client.js.

import { download, downloadNow, expect } from "./downloads.js";
import { entriesOf, Files } from "./files.js";
import { lookUpPacks, saveSoon, useStore } from "./storage.js";

/** Pack name -> its download. */
const requested = new Map();
const unpacked = new Set();
/** Top-level module -> the packs of its library. */
const packsOf = new Map();
/** Path -> an extension that was compiled ahead of its import. Our edit to the linker looks here. */
const extensions = new Map();
let started;
let files;
let runtime;
let wasm;

const gunzipped = async ({ body }) =>
  new Uint8Array(await new Response(body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer());

async function imported(response) {
  const script = new Blob([await response.arrayBuffer()], { type: "text/javascript" });
  return import(URL.createObjectURL(script));
}

async function compiled(response) {
  // In Firefox, once a page is left while it compiles a stream, later pages may never compile.
  const streams = response.headers.get("content-type") === "application/wasm" && !navigator.userAgent.includes("Firefox/");
  return streams ? WebAssembly.compileStreaming(response) : WebAssembly.compile(await response.arrayBuffer());
}

/** On other cores, while Python starts. */
async function withExtensionsCompiled(pack) {
  const found = [...entriesOf(pack)].filter(([path, content]) => path.endsWith(".so") && typeof content !== "string");
  await Promise.all(found.map(async ([path, content]) => extensions.set(path, await WebAssembly.compile(content))));
  return pack;
}

function requestPack(file, turn) {
  if (!requested.has(file.name)) {
    expect([file]);
    requested.set(file.name, download(file, gunzipped, { turn }).then(withExtensionsCompiled));
  }
  return requested.get(file.name);
}

function unpackOnce(name, pack) {
  if (!unpacked.has(name)) files.unpack(pack);
  unpacked.add(name);
  requested.set(name, null);
}

/** Python does it, since the browser only can asynchronously. It gives up its lock to open a file. */
function gunzippedNow(content) {
  const lock = wasm._PyGILState_Ensure();
  try {
    const result = runtime.gunzip(content);
    const bytes = result.toJs();
    result.destroy();
    return bytes;
  } finally {
    wasm._PyGILState_Release(lock);
  }
}

/** For an import or an `open`, which cannot wait. */
function fetchNow(packs) {
  const missing = packs.filter(({ name }) => !unpacked.has(name));
  if (!missing.length) return;
  let done = 0;
  const total = missing.reduce((sum, { size }) => sum + size, 0);
  postMessage({ progress: 0 });
  try {
    for (const { name, size } of missing) {
      unpackOnce(name, gunzippedNow(downloadNow(name)));
      if ((done += size) < total) postMessage({ progress: done / total });
    }
  } catch (error) {
    if (error.lost) postMessage({ lost: error.lost });
    throw error;
  } finally {
    postMessage({ progress: 1 });
  }
}

const fetchPack = (name) => fetchNow([{ name, size: 1 }]);

async function boot({ engine, libraries: [standard], environment }, onNearlyDone) {
  expect([engine.wasm, engine.glue, engine.loader]);
  const [module, { loadPyodide }, glue, ...packs] = await Promise.all([
    download(engine.wasm, compiled, { onNearlyDone }),
    download(engine.loader, imported),
    download(engine.glue, imported),
    ...standard.packs.map((file) => requestPack(file)),
  ]);

  // The loader asks for its files under fixed names. It gets the ones that we hold instead.
  const { fetch } = globalThis;
  const { instantiateStreaming } = WebAssembly;
  globalThis.fetch = async () => new Response();
  WebAssembly.instantiateStreaming = async (_, imports) => ({
    module,
    instance: await WebAssembly.instantiate(module, imports),
  });
  const pyodide = await loadPyodide({
    indexURL: new URL(".", import.meta.url).href,
    createPyodideModule: (settings) => glue.default(Object.assign(settings, { extensions })),
    lockFileContents: { info: { abi_version: engine.abi }, packages: {} },
    env: { PYTHONHASHSEED: "0", PYTHONPATH: engine.stdlib, MPLBACKEND: "agg", ...environment },
    stdout: console.log,
    stderr: console.warn,
    fsInit(FS) {
      files = new Files(FS, fetchPack);
      packs.forEach((pack, i) => unpackOnce(standard.packs[i].name, pack));
    },
  });
  globalThis.fetch = fetch;
  WebAssembly.instantiateStreaming = instantiateStreaming;

  pyodide.registerJsModule("course_worker", {
    emit: (message) => postMessage({ message }),
    fetchPack,
    fetchLibrary: (module) => fetchNow(packsOf.get(module)),
    opened: () => files.opened,
  });
  wasm = pyodide._module;
  runtime = pyodide.pyimport("course_runtime");
}

function start(launch) {
  useStore(launch.libraries[0].packs[0].name);
  // Python starts while the libraries download, so the interpreter gets the line first.
  let python;
  const lineFree = new Promise((resolve) => (python = boot(launch, resolve)));
  return { lineFree, python };
}

const folderOf = (program) => (program ? `/programs/${program}` : "");

async function load(launch, program) {
  started ??= start(launch);
  const turn = started.lineFree;
  const first = launch.libraries.filter((part) => part.at_start);
  const downloads = first.map((part) => Promise.all(part.packs.map((file) => requestPack(file, turn))));
  expect(launch.program ? [launch.program] : []);
  const own = launch.program && download(launch.program, gunzipped, { turn });
  const kept = lookUpPacks(requested);

  const install = async () => {
    await started.python;
    for (const { modules, packs } of launch.libraries) {
      for (const module of modules) packsOf.set(module, packs);
    }
    runtime.expect([...packsOf.keys()].join(" "));
    for (const [i, part] of first.entries()) {
      (await downloads[i]).forEach((pack, j) => unpackOnce(part.packs[j].name, pack));
      runtime.install(part.imports.join(" "));
    }
    if (own) files.unpack(await own, folderOf(program));
  };
  await Promise.all([install(), own, kept, ...downloads]);
  return { value: "null" };
}

async function call({ program, target, argument }) {
  await started.python;
  return JSON.parse(await runtime.call(folderOf(program), target, argument));
}

globalThis.onmessage = async ({ data }) => {
  try {
    const answer = await (data.launch ? load(data.launch, data.program) : call(data));
    postMessage({ id: data.id, ...answer });
  } catch (error) {
    postMessage({ id: data.id, fatal: true, lost: error.lost, error: { cause: error.message ?? String(error) } });
  }
  saveSoon();
};
postMessage({ alive: true });
