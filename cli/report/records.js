// The list of claims: search, filters, and a page of rows at a time.

const PAGE = 50;
const STATUS_ORDER = ["contested", "lesson", "candidate"];
const CHOICES = {
  status: data.statuses,
  kind: [...new Set(claims.map((claim) => claim.kind))].sort(),
  rung: data.rungs.map(([rung]) => rung),
};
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
const ordered = claims.toSorted((a, b) => rank(a) - rank(b) || b.first_seen.localeCompare(a.first_seen));
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const texts = new Map();

function textOf(claim) {
  if (!texts.has(claim)) {
    const parts = claim.records.map((id) => {
      const { statement, about, detail, summary, key, tags, evidence, applies_to: globs } = byId.get(id);
      return [statement, about, detail, summary, key, tags, evidence, globs];
    });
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
  const words = folded(wanted.q ?? "").split(/\s+/).filter(Boolean).map((word) => word.replace(/^\.\/(?=.)/, ""));
  const filters = Object.entries(FILTERS).filter(([name]) => wanted[name]);
  const has = (claim, word) => textOf(claim).includes(word) || isNamedBy(claim, word) || coversPath(claim, word);
  const found = (lists.get(wanted.list) ?? ordered).filter((claim) =>
    filters.every(([name, passes]) => passes(claim, wanted[name]))
    && words.every((word) => has(claim, word)));
  if (!words.length) return found;
  const says = new Set(found.filter((claim) => {
    const statement = folded(claim.statement);
    return words.every((word) => statement.includes(word));
  }));
  return [...says, ...found.filter((claim) => !says.has(claim))];
}

function drawFilters() {
  fill(element("filters"), Object.entries(CHOICES).map(([name, values]) => {
    const change = ({ target }) => { location.hash = listing({ ...state(), [name]: target.value }); };
    return h("select", { name, "aria-label": name, on: { change } },
      h("option", { value: "" }, `any ${name}`), values.map((value) => h("option", {}, value)));
  }));
}

function drawRecords(wanted) {
  const found = matching(wanted);
  const [results, more] = [element("results"), element("more")];
  for (const select of element("filters").children) select.value = wanted[select.name] ?? "";
  fill(element("chips"), ["list", "about", "subject", "standing", "from", "to"].map((name) => {
    if (!wanted[name] || (name === "list" && !lists.has(wanted.list))) return null;
    const text = name === "list" ? LIST_NAMES[wanted.list] : `${name} ${wanted[name]}`;
    const href = listing({ ...wanted, [name]: "" });
    return h("a.chip", { href, "aria-label": `Remove the filter: ${text}` }, `${text} ×`);
  }));
  fill(element("found"), found.length ? plural(found.length, "claim") : "No claim matches");

  function addPage() {
    const start = results.children.length;
    results.append(...found.slice(start, start + PAGE).map((claim) =>
      row(wanted, claim, statusTag(claim), recurredTag(claim), flagTags(claim),
        wanted.list === "unused" && idleTag(claim), seenTag(claim), importedTag(claim),
        h("span.facts", {}, `${claim.kind} · ${claim.rung} · ${claim.first_seen}`),
        ["stale", "recurring"].includes(wanted.list) && reasonOf(claim))));
    const left = found.length - results.children.length;
    more.hidden = !left;
    fill(more, `Show more (${number(left)} left)`);
    return results.children[start];
  }

  fill(results);
  addPage();
  more.onclick = () => addPage().firstChild.focus();
}

