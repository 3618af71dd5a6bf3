// Each lab notes how much of it is done, and every page shows that beside its links to the lab.

import { words } from "../../language/words.js";

const PREFIX = "coursesite-progress:";
const plain = (path) => decodeURI(path).replace(/\.html$/, "");

function noted() {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    return keys.map((key) => JSON.parse(localStorage.getItem(key)));
  } catch {
    return [];
  }
}

export const addressOf = ({ site, course, page }) =>
  noted().find((each) => each.site === site && each.course === course && each.page === page)?.address;

export function noteProgress({ site, course, page }, done, total) {
  const address = location.pathname;
  try {
    localStorage.setItem(PREFIX + plain(address), JSON.stringify({ site, course, page, address, done, total }));
  } catch {
    return; // The lab itself says that nothing can be saved.
  }
  showProgress();
}

export function showProgress() {
  const labs = new Map(noted().map((each) => [plain(each.address), each]));
  const links = "[data-lab] > a, a.nav-link, a.dropdown-item, a.sidebar-link, .pagination-link";
  for (const link of labs.size ? document.querySelectorAll(links) : []) {
    link.querySelector(".course-progress")?.remove();
    const lab = /^[^#]+$/.test(link.getAttribute("href") ?? "") && link.host === location.host && labs.get(plain(link.pathname));
    if (!lab?.done) continue;
    const mark = Object.assign(document.createElement("small"), { className: "course-progress" });
    mark.textContent = ` (${lab.done === lab.total ? "✓ " : ""}${words("{done} of {total} done", lab)})`;
    (link.querySelector(".menu-text, .dropdown-text") ?? link).append(mark);
  }
}

export function watchProgress() {
  showProgress();
  for (const event of ["pageshow", "storage"]) addEventListener(event, showProgress);
}
