// Lints the files that are named, with ESLint's recommended rules, and refuses whatever MDN's
// compatibility data say that the oldest Safari we support lacks.

import js from "@eslint/js";
import compatibility from "@mdn/browser-compat-data" with { type: "json" };
import { Linter } from "eslint";
import globals from "globals";

const SAFARI = 16.4;
const message = `Safari ${SAFARI} lacks it.`;
const USES_DENO = /\bDeno\.[a-z]|= Deno;/;

/** The version that first had a feature under its own name, or Infinity. */
function since(feature, browser) {
  const entries = [feature.__compat?.support[browser] ?? []].flat();
  const plain = entries.filter((entry) => !(entry.prefix || entry.alternative_name || entry.flags || entry.version_removed));
  return Math.min(...plain.map((entry) => parseFloat(String(entry.version_added).replace("≤", "")) || Infinity));
}

const isSafe = (feature) => since(feature, "safari") <= SAFARI;
/** The names of features that only one browser has are too likely to be our own names as well. */
const isTooNew = (feature) =>
  !isSafe(feature) && ["safari", "firefox", "chrome"].filter((browser) => since(feature, browser) < Infinity).length > 1;

const owners = Object.entries({ ...compatibility.api, ...compatibility.javascript.builtins });
const members = owners.flatMap(([owner, all]) => Object.entries(all).map(([name, feature]) => ({ owner, name, feature })));
const safeNames = new Set(members.filter(({ feature }) => isSafe(feature)).map(({ name }) => name));
const ownerIsSafe = new Set(owners.filter(([, feature]) => isSafe(feature)).map(([owner]) => owner));
const tooNew = members.filter(({ owner, feature }) => ownerIsSafe.has(owner) && isTooNew(feature));

const INSTANCES = { Document: "document", Navigator: "navigator", Window: "window" };
const isReachedByName = ({ owner, name }) => name.endsWith("_static") || owner in INSTANCES || safeNames.has(name);
const properties = tooNew.filter(isReachedByName).flatMap(({ owner, name }) =>
  [owner, INSTANCES[owner]].filter(Boolean).map((object) => ({ object, property: name.replace(/_static$/, ""), message })),
);
// The linter knows no types. So a name is refused on any object only if nothing old enough has it,
// and a plain word, which may well be our own, only where it is called.
const onAnything = [...new Set(tooNew.filter((member) => !isReachedByName(member)).map(({ name }) => name))];
const plainWords = onAnything.filter((name) => /^[a-z]+$/.test(name));
properties.push(...onAnything.filter((name) => !plainWords.includes(name)).map((property) => ({ property, message })));
const variables = [
  ...owners.filter(([, feature]) => isTooNew(feature)).map(([owner]) => owner),
  ...tooNew.filter(({ owner }) => owner === "Window").map(({ name }) => name),
];
const events = tooNew.filter(({ name }) => name.endsWith("_event") && !safeNames.has(name)).map(({ name }) => name.replace("_event", ""));
events.push("loadingdone"); // Listed as supported, but Safari never fires it.

const floor = {
  "no-restricted-globals": ["error", ...[...new Set(variables)].map((name) => ({ name, message }))],
  "no-restricted-properties": ["error", ...properties],
  "no-restricted-syntax": [
    "error",
    { selector: `CallExpression[callee.property.name=/^(${plainWords.join("|")})$/]`, message },
    { selector: `CallExpression[callee.property.name="addEventListener"] > Literal[value=/^(${events.join("|")})$/]`, message },
  ],
};

const always = { ...js.configs.recommended.rules, eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" };
// Quarto and the libraries put these on a page. A script declares any other in a `global` comment.
const given = Object.fromEntries(["Reveal", "quartoToggleColorScheme", "Shiny", "$", "axe", "MathJax"].map((name) => [name, "readonly"]));
const forBrowsers = { languageOptions: { ecmaVersion: 2022, globals: { ...globals.browser, ...globals.worker, ...given, location: "writable" } }, rules: { ...always, ...floor } };
const forDeno = { languageOptions: { globals: { ...globals.browser, ...given, Deno: "readonly" } }, rules: always };

const linter = new Linter();
for (const path of Deno.args) {
  const source = Deno.readTextFileSync(path);
  for (const found of linter.verify(source, USES_DENO.test(source) ? forDeno : forBrowsers)) {
    console.log(`${path}:${found.line}: ${found.message} (${found.ruleId})`);
  }
}
