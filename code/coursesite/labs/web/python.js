// The page's one interpreter. It starts as soon as this file arrives, and again after a stop.

import { words } from "../../language/words.js";
import { Python } from "../../runtime/browser/client.js";
import { reloadIfGone } from "../../runtime/browser/outdated.js";

const TIME_LIMIT_SECONDS = 60;
const HEAD_START_MS = 200;
const settings = document.getElementById("lab-python")?.dataset;
let current = settings && start();
let listener;
let lastInLine = Promise.resolve();
let inLine = 0;

/** A worker needs a few turns of the page's thread to start, so long work there should wait. */
export const pythonIsUnderWay = () =>
  Promise.race([current.alive, new Promise((resolve) => setTimeout(resolve, HEAD_START_MS))]);

export async function download(address) {
  const response = await fetch(address).catch(() => null);
  if (response?.ok) return response.text();
  await reloadIfGone(address);
  throw new Error(words("The lab could not be downloaded. Check your connection, and try again."));
}

function start() {
  const session = { ready: false, share: 0 };
  session.alive = new Promise((onalive) => {
    session.python = new Python(settings.worker, {
      onalive,
      onprogress: (share) => listener?.onprogress((session.share = share)),
      onmessage: (piece) => listener?.onoutput(piece),
    });
  });
  async function load() {
    const launch = JSON.parse(settings.launch);
    const [program, cells] = await Promise.all([session.python.load(launch), download(settings.cells)]);
    await program.call("labkit.page:load", cells);
    session.ready = true;
    return program;
  }
  session.program = load();
  // Nobody may be waiting yet. The next Run tries again, and reports a second failure.
  session.program.catch((error) => session.python.terminate(error));
  return session;
}

/** Ends the worker, which needs none of the headers that an interrupt would. */
function restart(reason) {
  current.python.terminate(reason);
  current = start();
}

const aborted = (signal) =>
  new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));

async function runNow(request, cell, signal) {
  signal.throwIfAborted();
  if (current.python.ended) current = start();
  const tooLong = words("Stopped after {seconds} seconds. Is there an endless loop? Your code is still here.", {
    seconds: TIME_LIMIT_SECONDS,
  });
  const stop = () => restart(signal.reason);
  let timer;
  function startClock() {
    clearTimeout(timer);
    timer = setTimeout(() => restart(new Error(tooLong)), TIME_LIMIT_SECONDS * 1000);
  }
  listener = {
    onoutput: cell.onoutput,
    onprogress(share) {
      if (timer) startClock(); // The download of a package is not her code's time.
      if (timer && share >= 1) cell.onrunning();
      else cell.onloading(share);
    },
  };
  try {
    if (!current.ready) cell.onloading(current.share);
    const program = await Promise.race([current.program, aborted(signal)]);
    cell.onrunning();
    startClock();
    signal.addEventListener("abort", stop);
    return await program.call("labkit.page:run", request);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", stop);
    listener = undefined;
  }
}

/**
 * Resolves to a labkit.cells.Outcome. Rejects when `signal` stops it, or Python can't start.
 * Cells take turns, and the end of one does not touch those that wait.
 */
export function run(request, cell, signal) {
  if (inLine++) cell.onwaiting();
  const turn = lastInLine.then(() => runNow(request, cell, signal)).finally(() => inLine--);
  lastInLine = turn.catch(() => {});
  return Promise.race([turn, aborted(signal)]);
}
