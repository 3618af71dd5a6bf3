// Runs in Quarto's Deno, in the place of Quarto's own program. See preview/resident.py.
const { pathToFileURL } = await import("node:url");
const { quarto } = await import(pathToFileURL(`${Deno.env.get("QUARTO_BIN_PATH")}/quarto.js`));

const report = (outcome) => Deno.stdout.writeSync(new TextEncoder().encode(`\ncourse-quarto ${outcome}\n`));
console.log = () => {};

let unread = "";
for await (const text of Deno.stdin.readable.pipeThrough(new TextDecoderStream())) {
  const lines = (unread + text).split("\n");
  unread = lines.pop();
  for (const { folder, variables } of lines.map((line) => JSON.parse(line))) {
    await quarto(["render", folder], undefined, variables).then(
      () => report("done"),
      () => report("failed"),
    );
  }
}
Deno.exit();
