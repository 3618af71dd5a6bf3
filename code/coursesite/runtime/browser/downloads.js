// The worker's downloads. The runtime's files are named by their content, so the browser keeps them
// for good: GitHub Pages would send each again after every deploy.

const realFetch = globalThis.fetch;
const SILENT_SECONDS = 30;
const STORAGE_SECONDS = 3;
const BLOCKING_SECONDS = 180;
const HOME = new URL(".", import.meta.url).href;
const urlOf = (name) => new URL(name, HOME).href;

const bytes = { expected: 0, received: 0, reported: 0 };
/** Kept files that an import may want. It cannot wait, so they are looked up beforehand. */
const atHand = new Map();
let store;

const lost = (name) =>
  Object.assign(new Error(`A part of Python (${name}) could not be downloaded. Check your connection.`), {
    lost: urlOf(name),
  });

/** Files of another `release` of this site's runtime are dropped. Without storage, nothing is kept. */
export function openStore(release) {
  const open = async () => {
    const prefix = `course-python ${HOME} `;
    const opened = await caches.open(prefix + release);
    const others = (await caches.keys()).filter((name) => name.startsWith(prefix) && name !== prefix + release);
    others.forEach((name) => caches.delete(name));
    return opened;
  };
  store ??= ifPrompt(open());
}

export const lookUpKept = () => ifPrompt(gatherKept());

async function gatherKept() {
  const kept = await store;
  for (const { url } of (await kept?.keys()) ?? []) {
    if (url.endsWith(".pack") && !atHand.has(url)) atHand.set(url, await (await kept.match(url))?.blob());
  }
}

async function keep(name, content) {
  if (!urlOf(name).startsWith(HOME)) return;
  await (await store)?.put(urlOf(name), new Response(content)).catch(() => {});
}

export function expect(files) {
  if (bytes.received >= bytes.expected) Object.assign(bytes, { expected: 0, received: 0, reported: 0 });
  for (const { size } of files) bytes.expected += size;
}

function count(size) {
  bytes.received += size;
  const progress = Math.min(1, bytes.received / bytes.expected);
  if (progress > bytes.reported + 0.02 || progress === 1) postMessage({ progress: (bytes.reported = progress) });
}

/** Counts ticks rather than time, so that it does not run while Python keeps the worker busy. */
function watchdog(seconds, onSilence) {
  let ticks = 0;
  const timer = setInterval(() => ++ticks > seconds && onSilence(), 1000);
  return { feed: () => (ticks = 0), stop: () => clearInterval(timer) };
}

/** Storage only saves time, so nothing waits long for it or fails with it. */
function ifPrompt(promise) {
  return new Promise((resolve) => {
    const silence = watchdog(STORAGE_SECONDS, () => settle(null));
    function settle(value) {
      silence.stop();
      resolve(value);
    }
    promise.then(settle, () => settle(null));
  });
}

/** In one piece, which spares the worker a turn for each small one. A damaged copy counts as none. */
async function keptContent(file) {
  const content = await (await (await store)?.match(urlOf(file.name)))?.arrayBuffer();
  return content?.byteLength === file.size ? new Uint8Array(content) : null;
}

/** Gives each piece of a file as it arrives, and fails if they stop coming. */
async function* pieces(file, turn) {
  const kept = await ifPrompt(keptContent(file));
  if (kept) {
    count(kept.length);
    return yield kept;
  }
  await turn;
  const stop = new AbortController();
  const silence = watchdog(SILENT_SECONDS, () => stop.abort());
  const all = [];
  let received = 0;
  try {
    const response = await realFetch(urlOf(file.name), { signal: stop.signal });
    if (!response.ok) throw lost(file.name);
    const reader = response.body.getReader();
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      silence.feed();
      all.push(read.value);
      received += read.value.length;
      count(read.value.length);
      yield read.value;
    }
    // A network's login page may answer in the file's place.
    if (received !== file.size) throw lost(file.name);
  } catch {
    throw lost(file.name);
  } finally {
    silence.stop();
  }
  keep(file.name, new Blob(all));
}

/** Gives what `read` makes of the file's stream. It is requested once `turn` resolves. */
export async function download(file, read, { turn, onNearlyDone } = {}) {
  const source = pieces(file, turn);
  let received = 0;
  let failure;
  const stream = new ReadableStream({
    async pull(controller) {
      const { done, value } = await source.next().catch((error) => Promise.reject((failure = error)));
      if (done) return controller.close();
      controller.enqueue(value);
      if ((received += value.length) > 0.85 * file.size) onNearlyDone?.();
    },
  });
  return read(stream).catch((error) => Promise.reject(failure ?? (received === file.size ? error : lost(file.name))));
}

/** Blocks, because an `import` statement cannot wait. */
export function downloadNow(name) {
  const kept = atHand.get(urlOf(name));
  if (kept) return new Uint8Array(new FileReaderSync().readAsArrayBuffer(kept));
  const http = new XMLHttpRequest();
  http.open("GET", urlOf(name), false);
  http.responseType = "arraybuffer";
  http.timeout = BLOCKING_SECONDS * 1000;
  try {
    http.send();
  } catch {
    throw lost(name);
  }
  const content = new Uint8Array(http.response);
  const isGzip = content[0] === 0x1f;
  if (http.status !== 200 || !isGzip) throw lost(name);
  keep(name, content);
  return content;
}
