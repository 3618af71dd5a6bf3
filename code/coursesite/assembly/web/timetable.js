/** Moves the mark of the current week on, so that it is right between builds too. */
export function markCurrentWeek() {
  for (const table of document.querySelectorAll(".course-schedule[data-zone]")) {
    const today = new Date().toLocaleDateString("sv", { timeZone: table.dataset.zone });
    for (const week of table.tBodies) {
      if (week.dataset.first <= today && today <= week.dataset.last) {
        week.setAttribute("aria-current", "date");
      } else week.removeAttribute("aria-current");
    }
  }
}

/** Without a known address, the links that subscribe to a calendar begin as links to its file. */
export function offerSubscriptions() {
  for (const link of document.querySelectorAll("a[data-subscribe]")) {
    const feed = link.href.replace(/^https?/, "webcal");
    const service = link.dataset.subscribe;
    link.href = service ? service + encodeURIComponent(feed) : feed;
    delete link.dataset.subscribe;
  }
}
