// Lets one Python run the code of many students, each as if it were the first.
//
// Python's whole state is its WebAssembly memory, which is put back before every attempt. Its only
// way to any other state is through the functions that it imports. So after the seal, all but a few
// that change nothing are a breach: the process is then used for nobody else, and if it has already
// run another student's code, it ends before the call is made.

const { exit } = Deno;
const CHANGE_NOTHING = new RegExp(
  "^(clock_(time|res)_get|emscripten_(date_now|get_now|get_heap_max|resize_heap)|random_get" +
    "|_(localtime|gmtime|mktime|tzset)_js|_Py_CheckEmscriptenSignals_Helper|_PyEM_TrampolineCall\\w*" +
    "|__syscall_(l?stat64|newfstatat|getcwd|readlinkat|faccessat))$",
);
const ON_OPEN_FILE = /^(fd_(read|pread|seek|fdstat_get|close)|__syscall_(fstat64|getdents64|fcntl64))$/;
const [WRITING, CREATE, TRUNCATE, GET_FLAGS, EXPRESSION] = [3, 64, 512, 3, 258];
const QUERIES = [0x5401, 0x5413, 0x5451]; // Is it a terminal, how wide is it, and close it on exec.
const MAX_GROWTH = 200e6;

let python; // Its exports.
let closeFile;
let sealed; // Its memory and stack pointer.
let isShared = false;
let isBreached = false;
const opened = new Set();

function breach() {
  if (isBreached) return;
  isBreached = true;
  postMessage({ message: isShared ? "again" : "spent" });
  if (isShared) exit();
}

/** Files may be opened to read, and are closed before the next attempt. */
function guarded(name, original) {
  const isHarmless = (first, second, flags) => {
    if (name === "__syscall_openat") return !(flags & (WRITING | CREATE | TRUNCATE));
    if (name === "__syscall_ioctl") return QUERIES.includes(second);
    if (name === "__syscall_fcntl64" && (second === 0 || second > GET_FLAGS)) return false;
    return ON_OPEN_FILE.test(name) && opened.has(first);
  };
  return new Proxy(original, {
    apply(_, self, given) {
      if (!sealed || isBreached) return Reflect.apply(original, self, given);
      if (!isHarmless(...given)) breach();
      const result = Reflect.apply(original, self, given);
      if (name === "__syscall_openat" && result >= 0) opened.add(result);
      if (name === "fd_close") opened.delete(given[0]);
      return result;
    },
  });
}

// Extension modules are linked to the same object, so they get the guarded functions too.
const { instantiate } = WebAssembly;
WebAssembly.instantiate = async (module, imports) => {
  if (!imports?.env?.fd_close) return instantiate(module, imports); // A small helper of Pyodide's.
  WebAssembly.instantiate = instantiate;
  closeFile = imports.env.fd_close;
  for (const [name, value] of Object.entries(imports.env)) {
    if (typeof value === "function" && !CHANGE_NOTHING.test(name)) imports.env[name] = guarded(name, value);
  }
  const instance = await instantiate(module, imports);
  python = { ...instance.exports, memory: instance.exports.memory ?? imports.env.memory };
  return instance;
};

const memory = () => new Uint8Array(python.memory.buffer);

function restore() {
  opened.forEach((file) => closeFile(file));
  opened.clear();
  memory().set(sealed.memory);
  memory().fill(0, sealed.memory.length);
  python._emscripten_stack_restore(sealed.stack);
}

/** Through the C interface, since Pyodide's own way in would be a breach. */
function evaluate(expression) {
  const code = new TextEncoder().encode(`${expression}\0`);
  const address = python.malloc(code.length) >>> 0;
  memory().set(code, address);
  const lock = python.PyGILState_Ensure();
  const names = python.PyDict_New();
  const result = python.PyRun_StringFlags(address, EXPRESSION, names, names, 0);
  if (!result) exit();
  const start = python.PyUnicode_AsUTF8(result) >>> 0;
  python.PyGILState_Release(lock);
  return new TextDecoder().decode(memory().subarray(start, memory().indexOf(0, start)));
}

function attempt(request) {
  isShared = request.shared;
  if (!isBreached) restore();
  const value = evaluate(`__import__("labkit.marking").marking.answer(${JSON.stringify(request.attempt)})`);
  // Wiping much memory before every attempt would cost more than a new process.
  if (memory().length > sealed.memory.length + MAX_GROWTH) postMessage({ message: "spent" });
  postMessage({ value });
}

function seal() {
  sealed = { memory: memory().slice(), stack: python.emscripten_stack_get_current() };
  postMessage({ value: "null" });
}

let worker;
Object.defineProperty(globalThis, "onmessage", {
  set(handler) {
    worker = handler;
  },
  get: () => (event) => (event.data.attempt ? attempt(event.data) : event.data.seal ? seal() : worker(event)),
});
for (const name of ["Worker", "prompt", "localStorage", "sessionStorage"]) delete globalThis[name];
await import("./deno.js");
