// Says which of the old children each new child is. The pairs keep their order.
const tests = [
  (old, next) => old.nodeType === Node.ELEMENT_NODE && old.isEqualNode(next),
  (old, next) => Boolean(old.id) && old.id === next.id && old.nodeName === next.nodeName,
  (old, next) => old.nodeType === Node.ELEMENT_NODE && old.nodeName === next.nodeName && old.classList[0] === next.classList[0],
  (old, next) => old.nodeType !== Node.ELEMENT_NODE && old.nodeName === next.nodeName,
];

// The surest test goes first, and the others look only between the pairs that it made.
export function paired(olds, news, level = 0, partners = new Map()) {
  if (level === tests.length || olds.length === 0 || news.length === 0) return partners;
  let from = 0;
  let passed = [];
  for (const next of news) {
    const at = olds.findIndex((old, index) => index >= from && tests[level](old, next));
    if (at < 0) {
      passed.push(next);
      continue;
    }
    paired(olds.slice(from, at), passed, level + 1, partners);
    partners.set(next, olds[at]);
    [from, passed] = [at + 1, []];
  }
  return paired(olds.slice(from), passed, level + 1, partners);
}
