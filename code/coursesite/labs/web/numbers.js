// Reads a number as people type it. grading/numbers.py does the same, and a test holds them equal.

/** Takes 0.5, .5, 0,5, −0.5, 1,000, 5e-1, 1/2 and 50%. Anything else is NaN. */
export function toNumber(text) {
  const plain = text.replace(/\s/g, "").replace(/[−–]/g, "-");
  const digits = plain.replace(/%$/, "");
  const parts = digits.replaceAll(",", isGrouped(digits) ? "" : ".").split("/");
  if (parts.length > 2 || !parts.every((part) => /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(part))) return NaN;
  const [top, bottom = 1] = parts.map(Number);
  const number = top / bottom / (digits === plain ? 1 : 100);
  return Number.isFinite(number) ? number : NaN;
}

export const isGrouped = (text) => /^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(text.trim().replace("−", "-"));

export function isRounded(number, right) {
  const isNear = Math.abs(number - right) < 0.15 * Math.abs(right);
  return isNear && [0, 1, 2, 3, 4, 5, 6].some((digits) => Number(right.toFixed(digits)) === number);
}
