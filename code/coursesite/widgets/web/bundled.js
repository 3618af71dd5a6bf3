// Runs a widget on the bundled runtime. All widgets of a page share one interpreter.

import { readSettings, same, setControls } from "./settings.js";

const sessions = new Map();
let interpreter;
let attempts = 0;
let sessionCount = 0;

function sharedPython(client) {
  const start = async () => {
    // A browser remembers that a module failed to load, so each new try needs a new address.
    const address = new URL(client + (attempts++ ? `?try=${attempts}` : ""), location.href);
    const { Python } = await import(address).catch(() => {
      throw new Error("Python could not be downloaded. Check your connection.");
    });
    return new Python({
      onprogress: (fraction) => sessions.forEach((session) => session.progress(fraction)),
      onmessage: (message) => sessions.get(message.session)?.receive(message),
    });
  };
  interpreter = interpreter?.then((python) => (python.ended ? start() : python), start) ?? start();
  return interpreter;
}

export async function runBundled(widget, { client, launch, front }, signal) {
  const session = `${widget.id}-${++sessionCount}`;
  const broken = new Map();
  let socket = null;
  const receive = ({ texts, output, failure }) => {
    if (failure) {
      broken.set(output, failure);
      return widget.fail(pythonError(failure.cause));
    }
    for (const data of texts) socket?.onmessage({ data });
    if (!broken.size) return;
    for (const name of texts.flatMap((text) => Object.keys(JSON.parse(text).values ?? {}))) broken.delete(name);
    if (!broken.size) widget.show("live");
  };
  sessions.set(session, { receive, progress: (fraction) => widget.progress(fraction) });
  signal.addEventListener("abort", () => sessions.delete(session));

  const program = await (await sharedPython(client)).load(launch);
  const call = (name, value) =>
    program.call(`course_shiny:${name}`, value).catch((error) => {
      throw error.frames ? pythonError(error.message) : error;
    });
  const fail = (error) => signal.aborted || widget.fail(error);
  await call("load", front);
  const { frame, socket: opened } = await widget.controls;
  if (signal.aborted) return;
  signal.addEventListener("abort", () => call("disconnect", session).catch(() => {}));
  socket = opened;
  await call("connect", session);
  socket.connect({
    deliver: (text) => call("deliver", { session, text }).catch(fail),
    request: (wanted) => call("request", wanted),
  });
  await restoreAfterStart(frame, widget.wanted, () => socket.settled());
  if (!broken.size && !signal.aborted && widget.dataset.widgetState !== "failed") widget.show("live");
}

export const pythonError = (cause) => Object.assign(new Error(`The app stopped. ${cause}`), { inApp: true });

/** The app's start may have redrawn or moved controls, and one control may bring another. */
export async function restoreAfterStart(frame, settings, settled) {
  await settled();
  for (let depth = 0; depth < 3; depth++) {
    const before = readSettings(frame);
    await setControls(frame, settings);
    if (same(before, readSettings(frame))) return;
    await settled();
  }
}
