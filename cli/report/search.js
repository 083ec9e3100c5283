// Which claims match the filters and the words in the address, and in what order.

const STATUS_ORDER = ["contested", "lesson", "candidate"];
const SEARCHED = [
  "statement",
  "about",
  "detail",
  "summary",
  "key",
  "tags",
  "evidence",
  "applies_to",
];
const FILTERS = {
  status: (claim, value) => claim.status === value,
  kind: (claim, value) => claim.kind === value,
  rung: (claim, value) => claim.rung === value,
  standing: (claim, value) => claim.standing === value,
  about: (claim, value) => claim.about === value || headOf(claim).about === value,
  subject: (claim, value) => claim.subject === value,
  from: (claim, value) => claim.first_seen >= value,
  to: (claim, value) => claim.first_seen <= value,
};

const rank = ({ status }) => (STATUS_ORDER.includes(status) ? STATUS_ORDER.indexOf(status) : 9);
const ordered = claims.toSorted(
  (a, b) => rank(a) - rank(b) || b.first_seen.localeCompare(a.first_seen),
);
const folded = (text) =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();
const texts = new Map();

function textOf(claim) {
  if (!texts.has(claim)) {
    const parts = claim.records.map((id) => SEARCHED.map((field) => byId.get(id)[field]));
    texts.set(claim, folded([parts, claim.paths].flat(Infinity).join("\n")));
  }
  return texts.get(claim);
}

// An id matches by its start only, or every short number would find something.
const isNamedBy = (claim, word) =>
  word.length > 3 && [claim.digest, ...claim.records].some((id) => id.startsWith(word));
const coversPath = (claim, word) =>
  /[./]/.test(word) && claim.paths.some((path) => covers(folded(path), word));

function matching(wanted) {
  const words = folded(wanted.q ?? "")
    .split(/\s+/)
    .filter(Boolean)
    .map((word) => word.replace(/^\.\/(?=.)/, ""));
  const filters = Object.entries(FILTERS).filter(([name]) => wanted[name]);
  const has = (claim, word) =>
    textOf(claim).includes(word) || isNamedBy(claim, word) || coversPath(claim, word);
  const found = (lists.get(wanted.list) ?? ordered).filter(
    (claim) =>
      filters.every(([name, passes]) => passes(claim, wanted[name])) &&
      words.every((word) => has(claim, word)),
  );
  if (!words.length) return found;
  const says = new Set(
    found.filter((claim) => {
      const statement = folded(claim.statement);
      return words.every((word) => statement.includes(word));
    }),
  );
  return [...says, ...found.filter((claim) => !says.has(claim))];
}
