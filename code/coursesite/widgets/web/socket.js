// Takes the place of Shiny's WebSocket. Python gets one message at a time; while it is busy or
// still loading, a newer value of a control replaces the one that waits.

const isState = (key) =>
  key.startsWith(".clientdata") ||
  document.getElementById(key.split(":")[0])?.closest(".shiny-input-container");
/** Clicks and other events must each arrive. */
const isOnlyState = ({ method, data }) => method === "update" && Object.keys(data).every(isState);

class Socket {
  readyState = WebSocket.OPEN;
  #waiting = [];
  #sending;
  #deliver;

  send(text) {
    const message = JSON.parse(text);
    if (message.method === "update" && !Object.keys(message.data).length) return;
    const last = this.#waiting.at(-1);
    const mergeable = last && (last.method === "init" || isOnlyState(last)) && isOnlyState(message);
    if (mergeable) Object.assign(last.data, message.data);
    else this.#waiting.push(message);
    this.#sendWaiting();
  }

  close() {}

  /** `deliver(text)` resolves when Python has answered, and `request` answers HTTP. */
  connect({ deliver, request }) {
    this.#deliver = deliver;
    this.request = request;
    this.#drawOnlyTheLast();
    this.#sendWaiting();
  }

  /** Resolves once Python has answered everything and Shiny has shown the answers. */
  async settled() {
    do {
      await this.#sending;
      // An answer can change a control, which Shiny reports in a task of its own.
      for (let i = 0; i < 2; i++) await new Promise((done) => Shiny.shinyapp.taskQueue.enqueue(done));
    } while (this.#sending);
  }

  /** Python draws no hidden output, so clicks that are only being replayed cost little. */
  #drawOnlyTheLast() {
    if (this.#waiting.length < 2) return;
    const data = {};
    for (const { data: values = {} } of this.#waiting) {
      for (const key of Object.keys(values).filter((key) => /^\.clientdata.*_hidden$/.test(key))) {
        [data[key], values[key]] = [values[key], true];
      }
    }
    this.#waiting.push({ method: "update", data });
  }

  #sendWaiting() {
    if (!this.#deliver || this.#sending || !this.#waiting.length) return;
    this.#sending = this.#deliver(JSON.stringify(this.#waiting.shift())).then(() => {
      this.#sending = null;
      this.#sendWaiting();
    });
  }
}

export const socket = new Socket();
Shiny.createSocket = () => {
  queueMicrotask(() => {
    socket.onopen();
    window.course.socket = socket;
    window.frameElement?.closest("course-widget")?.controlsReady?.(window);
  });
  return socket;
};
