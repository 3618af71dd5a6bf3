// Runs worker.js in Deno as a browser would. Requests and answers are lines of JSON.

const { readFileSync, stdin, stdout, exit } = Deno;
const read = (url) => readFileSync(`download-${url.split("/").pop()}`);

function writeLine(value) {
  const line = new TextEncoder().encode(`${JSON.stringify(value)}\n`);
  for (let sent = 0; sent < line.length; ) sent += stdout.writeSync(line.subarray(sent));
}

// A fixed stream in place of entropy, so that two builds give the same bytes.
let state = 1;
crypto.getRandomValues = (array) => {
  const view = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
  view.forEach((_, i) => (view[i] = (state = (state * 48271) % 2147483647) >> 8));
  return array;
};

delete globalThis.process;
delete globalThis.Deno;
delete globalThis.caches;
console.log = console.warn;
Object.assign(globalThis, {
  postMessage: writeLine,
  fetch: async (url) => new Response(read(url), { headers: { "content-type": "application/wasm" } }),
  WorkerGlobalScope: { [Symbol.hasInstance]: () => true },
  XMLHttpRequest: class {
    status = 200;
    open(_, url) {
      this.response = read(url);
    }
    send() {}
  },
});

await import("./worker.js");
let unread = "";
for await (const text of stdin.readable.pipeThrough(new TextDecoderStream())) {
  const lines = (unread + text).split("\n");
  unread = lines.pop();
  for (const line of lines) globalThis.onmessage({ data: JSON.parse(line) });
}
exit();
