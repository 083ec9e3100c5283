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
    // A phrase is found across a line break or a backtick, but not across two fields.
    const plain = (text = "") => folded(text).replaceAll("`", "").replace(/\s+/g, " ");
    const all = [parts, claim.paths].flat(Infinity).map(plain).join("\n");
    texts.set(claim, { statement: plain(claim.statement), all });
  }
  return texts.get(claim);
}

// An id matches by its start only, or every short number would find something.
const idsOf = (id) => [id, byId.get(id).digest, byId.get(id).source?.id ?? ""];
const isNamedBy = (claim, word) =>
  word.length > 3 && claim.records.flatMap(idsOf).some((id) => id.toLowerCase().startsWith(word));

const knownPaths = new Set(claims.flatMap((claim) => claim.paths.map(folded)));
const topFolders = new Set([...knownPaths].map((path) => path.split("/")[0]));

// The page does not know where anyone's clone is, so it takes the ending that fits its paths best.
function fromRoot(absolute) {
  const parts = absolute.split("/");
  const endings = parts.slice(1).map((_, at) => parts.slice(at + 1).join("/"));
  const inClone = endings.filter((_, at) => parts[at] === folded(data.repository));
  const likely = inClone.length ? inClone : endings;
  return (
    likely.find((ending) => knownPaths.has(ending)) ??
    likely.findLast((ending) => topFolders.has(ending.split("/")[0])) ??
    likely.at(-1)
  );
}

// The path that a word stands for, if any: one pasted from an editor or a stack trace has a line.
function pathIn(word) {
  const bare = word
    .replaceAll("\\", "/")
    .replace(/^\.\/|(:\d+(-\d+)?){1,2}:?$|#l\d+(-l\d+)?$/g, "");
  const path = /^(~|[a-z]:|file:)?\//.test(bare) ? fromRoot(bare) : bare;
  return /[./]/.test(path) || knownPaths.has(path) ? path : null;
}

// The words of a query. A phrase in quotes is one, even before its closing quote is typed.
const termsOf = (query) =>
  [...folded(query).matchAll(/["“”]([^"“”]*)["“”]?|\S+/g)]
    .map(([word, phrase = word]) => phrase.replaceAll("`", "").trim().replace(/\s+/g, " "))
    .filter(Boolean)
    .map((word) => ({ word, path: pathIn(word) }));

const isAbout = (claim, path) => `/${folded(claim.moved_to ?? claim.about)}`.endsWith(`/${path}`);
const coversPath = (claim, path) => claim.paths.some((each) => covers(folded(each), path));
const says = (text, { word, path }) => text.includes(word) || (path && text.includes(path));

// The ways in which a claim can match a term, the closest first.
const MATCHES = [
  (claim, { word }) => isNamedBy(claim, word),
  (claim, { path }) => path && isAbout(claim, path),
  (claim, { path }) => path && coversPath(claim, path),
  (claim, term) => says(textOf(claim).statement, term),
  (claim, term) => says(textOf(claim).all, term),
];

function matching(wanted) {
  const terms = termsOf(wanted.q ?? "");
  const filters = Object.entries(FILTERS).filter(([name]) => wanted[name]);
  const distance = (claim) =>
    terms
      .map((term) => MATCHES.findIndex((matches) => matches(claim, term)))
      .reduce((sum, place) => sum + (place < 0 ? Infinity : place), 0);
  return (lists.get(wanted.list) ?? ordered)
    .filter((claim) => filters.every(([name, passes]) => passes(claim, wanted[name])))
    .map((claim) => [distance(claim), claim])
    .filter(([far]) => far < Infinity)
    .sort(([a], [b]) => a - b)
    .map(([, claim]) => claim);
}
