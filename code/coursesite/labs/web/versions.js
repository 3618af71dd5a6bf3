// The answers that Reset and "Load my work" have put aside. Each function gives an entry's changes.

const aside = ({ beforeReset, earlier = [] }) => [beforeReset, ...earlier].filter(Boolean);
const shown = ({ code, passed }, starter) => ((code ?? starter) === starter && !passed ? [] : [{ code, passed }]);

function stored(now, versions) {
  const [beforeReset, ...earlier] = versions.filter(
    (each, index) => versions.findIndex((other) => other.code === each.code) === index,
  );
  return { code: now?.code, passed: now?.passed, beforeReset, earlier };
}

/** Puts `replacement`, or else the starter, in the place of her answer. */
export function setAside(entry, starter, replacement) {
  const versions = [...shown(entry, starter), ...aside(entry)];
  return stored(replacement, versions.filter(({ code }) => !replacement || code !== replacement.code));
}

/** What she has now goes to the back, so that repeating this visits every version. */
export function takeBack(entry, starter) {
  const [latest, ...rest] = aside(entry);
  return stored(latest, [...rest, ...shown(entry, starter)]);
}
