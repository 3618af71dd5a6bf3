// After a deploy, an open page may name files that are gone. Loading it again gets their successors.

/** Resolves only if no reload is due. Whoever has work to keep saves it on `course-reload`. */
export async function reloadIfGone(address) {
  const url = new URL(address, document.baseURI).href;
  const options = { method: "HEAD", cache: "no-store", signal: AbortSignal.timeout(5000) };
  const response = await fetch(url, options).catch(() => null);
  if (response?.status !== 404 || !isFirstTime(url)) return;
  dispatchEvent(new Event("course-reload"));
  location.reload();
  await new Promise((giveUp) => setTimeout(giveUp, 10_000));
}

/** If the new page names the file too, another reload would not help. */
function isFirstTime(url) {
  try {
    if (sessionStorage.getItem(`course-gone ${url}`)) return false;
    sessionStorage.setItem(`course-gone ${url}`, "yes");
    return true;
  } catch {
    return false;
  }
}
