// The list of records: search, filters, and a page of rows at a time.

const PAGE = 50;
const STATUS_ORDER = ["contested", "lesson", "candidate"];
const CHOICES = {
  status: data.statuses,
  kind: [...new Set(data.records.map((record) => record.kind))].sort(),
  rung: data.rungs.map(([rung]) => rung),
};
const FILTERS = {
  status: (record, value) => record.status === value,
  kind: (record, value) => record.kind === value,
  rung: (record, value) => record.rung === value,
  standing: (record, value) => record.standing === value,
  about: (record, value) => record.about === value || headOf(record).about === value,
  from: (record, value) => dayOf(record) >= value,
  to: (record, value) => dayOf(record) <= value,
};

const rank = ({ status }) => (STATUS_ORDER.includes(status) ? STATUS_ORDER.indexOf(status) : 9);
const ordered = data.records.toSorted(
  (a, b) => rank(a) - rank(b) || Number(a.date < b.date) - Number(a.date > b.date));
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const texts = new Map();

function textOf(record) {
  if (!texts.has(record)) {
    const { statement, about, detail, summary, key, tags, evidence, applies_to: globs } = record;
    const parts = [statement, about, detail, summary, key, tags, evidence, globs];
    texts.set(record, folded(parts.flat().join("\n")));
  }
  return texts.get(record);
}

function matching(wanted) {
  const words = folded(wanted.q ?? "").split(/\s+/).filter(Boolean);
  const filters = Object.entries(FILTERS).filter(([name]) => wanted[name]);
  // An id matches by its start only, or every short number would find something.
  const has = (record, word) => textOf(record).includes(word)
    || (word.length > 3 && (record.id.startsWith(word) || record.digest.startsWith(word)));
  const found = (lists.get(wanted.list) ?? ordered).filter((record) =>
    filters.every(([name, passes]) => passes(record, wanted[name]))
    && words.every((word) => has(record, word)));
  if (!words.length) return found;
  const says = new Set(found.filter((record) => {
    const statement = folded(record.statement);
    return words.every((word) => statement.includes(word));
  }));
  return [...says, ...found.filter((record) => !says.has(record))];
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
  fill(element("chips"), ["list", "about", "standing", "from", "to"].map((name) => {
    if (!wanted[name] || (name === "list" && !lists.has(wanted.list))) return null;
    const text = name === "list" ? LIST_NAMES[wanted.list] : `${name} ${wanted[name]}`;
    const href = listing({ ...wanted, [name]: "" });
    return h("a.chip", { href, "aria-label": `Remove the filter: ${text}` }, `${text} ×`);
  }));
  fill(element("found"), found.length ? plural(found.length, "record") : "No record matches");

  function addPage() {
    const start = results.children.length;
    results.append(...found.slice(start, start + PAGE).map((record) =>
      row(wanted, record, statusTag(record), recurredTag(record), flagTags(record),
        wanted.list === "unused" && idleTag(record), seenTag(record),
        h("span.facts", {}, `${record.kind} · ${record.rung} · ${dayOf(record)}`))));
    const left = found.length - results.children.length;
    more.hidden = !left;
    fill(more, `Show more (${number(left)} left)`);
    return results.children[start];
  }

  fill(results);
  addPage();
  more.onclick = () => addPage().firstChild.focus();
}

