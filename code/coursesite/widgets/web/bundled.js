// Runs a widget on the bundled runtime. The widgets of a page share one interpreter.

import { words } from "../../language/words.js";
import { reloadIfGone } from "../../runtime/browser/outdated.js";
import { restoreAfterStart } from "./settings.js";
import { PATIENCE_MS } from "./waiting.js";

const sessions = new Map();
const interpreters = [];
let client;
let attempts = 0;
let sessionCount = 0;

export const pythonError = (cause, inOutput = false) =>
  Object.assign(new Error(words("The app stopped. {cause}", { cause })), { inApp: true, inOutput, final: true });

async function importClient(address) {
  // A browser remembers that a module failed to load, so each new try needs a new address.
  const url = new URL(address + (attempts++ ? `?try=${attempts}` : ""), location.href);
  const tooLate = new Promise((_, reject) => setTimeout(reject, PATIENCE_MS));
  try {
    return await Promise.race([import(url), tooLate]);
  } catch {
    await reloadIfGone(address);
    client = null;
    throw new Error(words("Python could not be downloaded. Check your connection."));
  }
}

/** Apps that need different versions of a package cannot share. */
async function pythonFor({ libraries }, address) {
  const { Python } = await (client ??= importClient(address));
  const fits = ({ python, versions }) =>
    !python.ended && libraries.every(({ name, version }) => (versions[name] ?? version) === version);
  if (!interpreters.some(fits)) {
    const python = new Python({
      onprogress: (share) => sessions.forEach((session) => session.progress(share)),
      onmessage: (message) => sessions.get(message.session)?.receive(message),
    });
    interpreters.push({ python, versions: {} });
  }
  const { python, versions } = interpreters.find(fits);
  for (const { name, version } of libraries) versions[name] = version;
  return python;
}

export async function runBundled(widget, { root, client, launch, front }, signal) {
  const session = `${widget.id}-${++sessionCount}`;
  const broken = new Set();
  let socket = null;
  let started = false;
  const receive = ({ texts, output, failure }) => {
    if (failure) {
      broken.add(output);
      return widget.fail(pythonError(failure.cause, Boolean(output)));
    }
    for (const data of texts) socket?.onmessage({ data });
    if (!broken.size) return;
    for (const name of texts.flatMap((text) => Object.keys(JSON.parse(text).values ?? {}))) broken.delete(name);
    if (!broken.size && started) widget.goLive();
  };
  sessions.set(session, { receive, progress: (share) => widget.progress(share) });
  signal.addEventListener("abort", () => sessions.delete(session));

  const program = await (await pythonFor(launch, root + client)).load(launch);
  const call = (name, value) =>
    program.call(`course_shiny:${name}`, value).catch((error) => {
      throw error.frames ? pythonError(error.message) : error;
    });
  const fail = (error) => {
    broken.add(null);
    if (!signal.aborted) widget.fail(error);
  };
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
  started = true;
  if (!broken.size && !signal.aborted) widget.goLive();
}
