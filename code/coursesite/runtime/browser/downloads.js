// The worker's downloads, with their progress.

import { HOME, keep, keptFile, packAtHand } from "./storage.js";
import { watchdog } from "./watchdog.js";

const realFetch = globalThis.fetch;
const SILENT_SECONDS = 30;
const BLOCKING_SECONDS = 180;
// Each report has the page painted, which takes time from Python on a small computer.
const REPORT_EVERY_MS = 200;
const urlOf = (name) => new URL(name, HOME).href;

const bytes = { expected: 0, received: 0 };
let lastReport = performance.now();

const lost = (name) =>
  Object.assign(new Error(`A part of Python (${name}) could not be downloaded. Check your connection.`), {
    lost: urlOf(name),
  });

export function expect(files) {
  if (bytes.received >= bytes.expected) Object.assign(bytes, { expected: 0, received: 0 });
  for (const { size } of files) bytes.expected += size;
}

function count(size) {
  bytes.received += size;
  const progress = Math.min(1, bytes.received / bytes.expected);
  if (progress < 1 && performance.now() < lastReport + REPORT_EVERY_MS) return;
  lastReport = performance.now();
  postMessage({ progress });
}

/** Gives what `read` makes of the file's response. It is requested once `turn` resolves. */
export async function download(file, read, { turn, onNearlyDone } = {}) {
  const url = urlOf(file.name);
  const kept = await keptFile(url, file.size);
  if (!kept) return fromNetwork(file, read, turn, onNearlyDone);
  count(file.size);
  onNearlyDone?.();
  const readKept = () => read(new Response(kept));
  if (!url.endsWith(".wasm")) return readKept();
  // A browser stores machine code only beside the copy in its own cache, which this takes at any age.
  return realFetch(url, { cache: "only-if-cached", mode: "same-origin" }).then(read).catch(readKept);
}

async function fromNetwork(file, read, turn, onNearlyDone) {
  await turn;
  const stop = new AbortController();
  const silence = watchdog(SILENT_SECONDS, () => stop.abort());
  const pieces = [];
  let received = 0;
  let result;
  try {
    const response = await realFetch(urlOf(file.name), { signal: stop.signal });
    if (!response.ok) throw lost(file.name);
    const reader = response.clone().body.getReader();
    result = read(response);
    result.catch(() => {}); // A broken download is the better explanation.
    for (let piece; (piece = (await reader.read()).value); ) {
      silence.feed();
      pieces.push(piece);
      count(piece.length);
      if ((received += piece.length) > 0.85 * file.size) onNearlyDone?.();
    }
    // A network's login page may answer in the file's place.
    if (received !== file.size) throw lost(file.name);
  } catch {
    throw lost(file.name);
  } finally {
    silence.stop();
  }
  keep(urlOf(file.name), pieces);
  return result;
}

/** Blocks, because an `import` statement cannot wait. */
export function downloadNow(name) {
  const kept = packAtHand(urlOf(name));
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
  keep(urlOf(name), [content]);
  return content;
}
