// Python's file system, filled from packs. Their format is described in packs.py.

const WRITING = 3;
const IO_ERROR = 29;

/** Gives each [name, content]. In place of content that is left out, it gives the pack that has it. */
export function* entriesOf(pack) {
  let start = pack.indexOf(10) + 1;
  for (const [name, sizeOrPack] of JSON.parse(new TextDecoder().decode(pack.subarray(0, start)))) {
    yield [name, typeof sizeOrPack === "string" ? sizeOrPack : pack.subarray(start, (start += sizeOrPack))];
  }
}

export class Files {
  /** [path, pack] for each time that a file which was left out at first has been read. */
  opened = [];
  #FS;
  #fetchPack;
  #absent = new Set();

  /** `fetchPack(name)` must download a pack and have it unpacked before it returns. */
  constructor(FS, fetchPack) {
    this.#FS = FS;
    this.#fetchPack = fetchPack;
  }

  unpack(pack, folder) {
    let made;
    for (const [name, content] of entriesOf(pack)) {
      const path = name.startsWith("/") ? name : `${folder}/${name}`;
      const parent = path.slice(0, path.lastIndexOf("/"));
      if (parent !== made) this.#FS.mkdirTree((made = parent));
      if (typeof content === "string") {
        this.#standIn(path, content);
      } else {
        this.#FS.writeFile(path, content, { canOwn: true });
        this.#absent.delete(path);
      }
    }
  }

  /** An empty file, which is filled when something opens it to read. */
  #standIn(path, pack) {
    let node;
    try {
      node = this.#FS.create(path);
    } catch {
      return; // The file itself came first.
    }
    this.#absent.add(path);
    const open = ({ flags }) => {
      if (flags & WRITING) return;
      this.opened.push([path, pack]);
      try {
        if (this.#absent.has(path)) this.#fetchPack(pack);
      } catch {
        throw new this.#FS.ErrnoError(IO_ERROR); // Any other error would end Python.
      }
    };
    node.stream_ops = { ...node.stream_ops, open };
  }
}
