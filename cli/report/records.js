// The list of claims: its filters, and a page of rows at a time.

const PAGE = 50;
const CHIPS = ["list", "about", "subject", "standing", "from", "to"];
const CHOICES = {
  status: data.statuses,
  kind: [...new Set(claims.map((claim) => claim.kind))].sort(),
  rung: data.rungs.map(([rung]) => rung),
};

function drawFilters() {
  fill(
    element("filters"),
    Object.entries(CHOICES).map(([name, values]) => {
      const change = ({ target }) => {
        location.hash = listing({ ...state(), [name]: target.value });
      };
      return h(
        "select",
        { name, "aria-label": name, on: { change } },
        h("option", { value: "" }, `any ${name}`),
        values.map((value) => h("option", {}, value)),
      );
    }),
  );
}

function chip(wanted, name) {
  if (!wanted[name] || (name === "list" && !lists.has(wanted.list))) return null;
  const text = name === "list" ? LIST_NAMES[wanted.list] : `${name} ${wanted[name]}`;
  const href = listing({ ...wanted, [name]: "" });
  return h("a.chip", { href, "aria-label": `Remove the filter: ${text}` }, `${text} ×`);
}

function claimRow(wanted, claim) {
  return row(wanted, claim, [
    statusTag(claim),
    recurredTag(claim),
    flagTags(claim),
    decisionTags(claim),
    wanted.list === "unused" && idleTag(claim),
    seenTag(claim),
    importedTag(claim),
    h("span.facts", {}, `${claim.kind} · ${claim.rung} · ${claim.first_seen}`),
    ["stale", "recurring", "unseen"].includes(wanted.list) && reasonOf(claim),
    ["counted", "overridden"].includes(wanted.list) && h("span.why", {}, outcomesOf(claim)),
  ]);
}

function drawRecords(wanted) {
  const found = matching(wanted);
  const [results, more] = [element("results"), element("more")];
  for (const select of element("filters").children) select.value = wanted[select.name] ?? "";
  fill(
    element("chips"),
    CHIPS.map((name) => chip(wanted, name)),
  );
  fill(element("found"), found.length ? plural(found.length, "claim") : "No claim matches");

  function addPage() {
    const start = results.children.length;
    results.append(...found.slice(start, start + PAGE).map((claim) => claimRow(wanted, claim)));
    const left = found.length - results.children.length;
    more.hidden = !left;
    fill(more, `Show more (${number(left)} left)`);
    return results.children[start];
  }

  fill(results);
  addPage();
  more.onclick = () => addPage().firstChild.focus();
}
