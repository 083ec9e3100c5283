// Whether a file, folder or glob covers a path, as in ledger/system/globs.py.
// Globs come from cloned records, so none is made into a regular expression, which could hang.

const GLOB_PIECES = /\[[!^]?.[^\]]*\]|./gsu;

// Whether `parts` can take the first of `items`, and in which numbers. `star` takes any number.
function reach(parts, items, star, fits) {
  let used = [0];
  for (const part of parts) {
    if (!used.length) break;
    used =
      part === star
        ? [...Array(items.length + 1).keys()].slice(used[0])
        : used.filter((at) => at < items.length && fits(items[at], part)).map((at) => at + 1);
  }
  return used;
}

function letterFits(letter, piece) {
  const [, negated, set] = piece.match(/^\[([!^]?)(.+)\]$/su) ?? [];
  if (!set) return piece === letter || piece === "?";
  const spans = [...set.matchAll(/(.)(?:-(.))?/gsu)];
  return spans.some(([, low, high = low]) => low <= letter && letter <= high) !== Boolean(negated);
}

function nameFits(name, part) {
  const letters = [...name];
  return (
    name === part ||
    reach(part.match(GLOB_PIECES) ?? [], letters, "*", letterFits).includes(letters.length)
  );
}

function covers(pattern, path) {
  const anywhere = !pattern.includes("/") && /[*?[]/.test(pattern);
  const parts = anywhere ? ["**", pattern] : pattern.split("/");
  return reach(parts, path.split("/"), "**", nameFits).length > 0;
}
