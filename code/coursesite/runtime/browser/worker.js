// Starts Pyodide from the packs of a launch and answers the requests of client.js.

const realFetch = globalThis.fetch;
const urlOf = (name) => new URL(name, import.meta.url).href;
const unreachable = (name) =>
  new Error(`A part of Python (${name}) could not be downloaded. Check your connection.`);
const STALLED_MS = 60_000;

const bytes = { expected: 0, received: 0, reported: 0 };
const installed = new Map();
let started;

/** Counts a download's bytes, and gives it up when they stop coming. */
function counted(file, response, onNearlyDone) {
  const reader = response.body.getReader();
  let received = 0;
  return new ReadableStream({
    async pull(stream) {
      const timer = setTimeout(() => stream.error(unreachable(file.name)), STALLED_MS);
      const { done, value } = await reader.read().finally(() => clearTimeout(timer));
      if (done) return stream.close();
      stream.enqueue(value);
      received += value.length;
      bytes.received += value.length;
      if (received > 0.85 * file.size) onNearlyDone?.();
      const progress = Math.min(1, bytes.received / bytes.expected);
      if (progress > bytes.reported + 0.02) postMessage({ progress: (bytes.reported = progress) });
    },
  });
}

async function request(file) {
  const response = await realFetch(urlOf(file.name)).catch(() => null);
  if (!response?.ok) throw unreachable(file.name);
  return response;
}

async function downloadPack(file, turn) {
  bytes.expected += file.size;
  await turn;
  const stream = counted(file, await request(file)).pipeThrough(new DecompressionStream("gzip"));
  const content = await new Response(stream).arrayBuffer().catch(() => null);
  if (!content) throw unreachable(file.name);
  return new Uint8Array(content);
}

/** Blocks, because an `import` statement cannot wait. */
function downloadNow(name) {
  const http = new XMLHttpRequest();
  http.open("GET", urlOf(name), false);
  http.responseType = "arraybuffer";
  try {
    http.send();
  } catch {
    throw unreachable(name);
  }
  if (http.status !== 200) throw unreachable(name);
  return new Uint8Array(http.response);
}

/** The format is described in packs.py. */
function unpack(FS, pack, folder) {
  let start = pack.indexOf(10) + 1;
  for (const [name, size] of JSON.parse(new TextDecoder().decode(pack.subarray(0, start)))) {
    const path = name.startsWith("/") ? name : `${folder}/${name}`;
    FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    FS.writeFile(path, pack.subarray(start, (start += size)), { canOwn: true });
  }
}

const importScript = (file) =>
  import(urlOf(file.name)).catch(() => Promise.reject(unreachable(file.name)));

async function boot(core, onNearlyDone) {
  bytes.expected += core.wasm.size;
  const wasm = request(core.wasm);
  // The original response goes to the compiler, which lets the browser cache the machine code.
  const arrived = wasm.then((response) =>
    counted(core.wasm, response.clone(), onNearlyDone)
      .pipeTo(new WritableStream())
      .catch(() => Promise.reject(unreachable(core.wasm.name))),
  );
  const compiled = wasm.then((response) => WebAssembly.compileStreaming(response));
  const [{ loadPyodide }, glue, pack, module] = await Promise.all([
    importScript(core.loader),
    importScript(core.glue),
    downloadPack(core),
    compiled.catch((error) => arrived.then(() => Promise.reject(error))),
    arrived,
  ]);

  // The loader asks for its files under fixed names. It gets the ones that we hold instead.
  const { instantiateStreaming } = WebAssembly;
  globalThis.fetch = async () => new Response();
  WebAssembly.instantiateStreaming = async (_, imports) => ({
    module,
    instance: await WebAssembly.instantiate(module, imports),
  });
  const pyodide = await loadPyodide({
    indexURL: urlOf("."),
    createPyodideModule: glue.default,
    lockFileContents: { info: { abi_version: "2026_0" }, packages: {} },
    env: { PYTHONHASHSEED: "0", PYTHONPATH: "/lib/python3.14", ...core.environment },
    stdout: console.log,
    stderr: console.warn,
    fsInit: (FS) => unpack(FS, pack),
  });
  globalThis.fetch = realFetch;
  WebAssembly.instantiateStreaming = instantiateStreaming;

  pyodide.registerJsModule("course_worker", {
    emit: (message) => postMessage({ message }),
    download: downloadNow,
    unpack: (buffer) => unpack(pyodide.FS, buffer.toJs()),
  });
  const runtime = pyodide.pyimport("course_runtime");
  return { FS: pyodide.FS, install: runtime.install, call: runtime.call };
}

function start(core) {
  // Python starts while the libraries download, so the interpreter gets the line first.
  let python;
  const lineFree = new Promise((resolve) => (python = boot(core, resolve)));
  return { lineFree, python };
}

async function install(file, after, folder) {
  const [python, pack] = await Promise.all([started.python, downloadPack(file, started.lineFree), after]);
  unpack(python.FS, pack, folder);
  python.install((file.imports ?? []).join(" "));
}

const folderOf = (program) => (program ? `/programs/${program}` : "");

async function load({ libraries: [core, ...libraries], program: file }, program) {
  started ??= start(core);
  let ready = started.python;
  for (const library of libraries) {
    if (!installed.has(library.name)) installed.set(library.name, install(library, ready));
    ready = Promise.all([ready, installed.get(library.name)]);
  }
  await (file ? install(file, ready, folderOf(program)) : ready);
  return { value: "null" };
}

async function call({ program, target, argument }) {
  const python = await started.python;
  return JSON.parse(await python.call(folderOf(program), target, argument));
}

globalThis.onmessage = async ({ data }) => {
  try {
    const answer = await (data.launch ? load(data.launch, data.program) : call(data));
    postMessage({ id: data.id, ...answer });
  } catch (error) {
    postMessage({ id: data.id, fatal: true, error: { cause: error.message ?? String(error) } });
  }
};
