// Runs a widget on the bundled runtime. The widgets of a page share one interpreter.

import { words } from "../../language/words.js";
import { Python } from "../../runtime/browser/client.js";
import { restoreAfterStart } from "./settings.js";

const sessions = new Map();
const interpreters = [];
let sessionCount = 0;

export const pythonError = (cause, inOutput = false) =>
  Object.assign(new Error(words("The app stopped. {cause}", { cause })), { inApp: true, inOutput, final: true });

/** Apps that need different versions of a package cannot share. */
function pythonFor({ libraries }, worker) {
  const fits = ({ python, versions }) =>
    !python.ended && libraries.every(({ name, version }) => (versions[name] ?? version) === version);
  if (!interpreters.some(fits)) {
    const python = new Python(worker, {
      onprogress: (share) => sessions.forEach((session) => session.progress(share)),
      onmessage: (message) => sessions.get(message.session)?.receive(message),
    });
    interpreters.push({ python, versions: {} });
  }
  const { python, versions } = interpreters.find(fits);
  for (const { name, version } of libraries) versions[name] = version;
  return python;
}

export async function runBundled(widget, { root, worker, launch, front }, signal) {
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

  const program = await pythonFor(launch, root + worker).load(launch);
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
