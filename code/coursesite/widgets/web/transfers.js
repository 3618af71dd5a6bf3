// Uploads, downloads and an app's own routes go to Python in the worker, since there is no server.

import { socket } from "./socket.js";

const toBase64 = (blob) =>
  new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",").pop());
    reader.readAsDataURL(blob);
  });

async function ask(method, url, content = "") {
  const body = content ? await toBase64(new Blob([content])) : "";
  const answer = await socket.request({ method, url, body });
  const bytes = Uint8Array.from(atob(answer.body), (letter) => letter.charCodeAt(0));
  return { ...answer, blob: new Blob([bytes], { type: answer.headers["content-type"] }) };
}

const fetchFromSite = window.fetch;
window.fetch = async (url, options) => {
  if (!String(url).startsWith("session/")) return fetchFromSite(url, options);
  const { blob, status, headers } = await ask(options?.method ?? "GET", url, options?.body);
  return new Response(blob.size ? blob : null, { status, headers });
};

$.ajaxTransport("+*", ({ type, url, data }) => {
  if (!url.startsWith("session/")) return undefined;
  return {
    async send(_, complete) {
      const { status, blob } = await ask(type, url, data);
      complete(status, "", { text: await blob.text() }, `content-type: ${blob.type}`);
    },
    abort() {},
  };
});

$(document).on("click", "a[href^='session/']", async (event) => {
  event.preventDefault();
  const { headers, blob } = await ask("GET", event.currentTarget.getAttribute("href"));
  const [, name = ""] = /filename\*?=(?:utf-8'')?"?([^";]*)/i.exec(headers["content-disposition"]) ?? [];
  const link = document.createElement("a");
  Object.assign(link, { href: URL.createObjectURL(blob), download: decodeURIComponent(name) }).click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
});
