// One record in full, in a dialog over the view.

// It takes the open record's place in the history, so that closing is always one step back.
function recordLink(id) {
  const record = byId.get(id);
  const href = address({ ...state(), record: id });
  const click = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.replaceState(history.state, "", href);
    drawDetail(record);
  };
  return record ? h("a", { href, on: { click } }, prose(record.statement)) : id;
}

function useOf(record) {
  const use = record.status === "lesson" && data.usage[record.digest];
  if (!use) return null;
  const days = plural(use.observed_days, "observed day");
  if (!use.uses && !use.observed_days) return "no day observed since its promotion";
  if (!use.uses) return `no evidence of use in ${days}`;
  return `${plural(use.uses, "use")} in ${days}, last on ${use.last_used?.slice(0, 10)}`;
}

function factsOf(record) {
  const code = (text) => text && h("code", {}, text);
  const times = record.frequency > 1 ? `${number(record.frequency)} times, first` : "once,";
  const facts = {
    About: [h("a", { href: listing({ about: record.about }) }, record.about), ` (${record.route})`],
    "Moved to": record.moved_to,
    "Applies to": record.applies_to?.join(", "),
    "Contested on": record.contested?.join(", "),
    "Counts toward": record.counts_toward && recordLink(record.counts_toward),
    "Replaced by": record.superseded_by && recordLink(record.superseded_by),
    Summary: record.summary,
    Kind: `${record.kind} (${record.class})`,
    Severity: record.severity,
    Guard: record.guard && "holds an agent's first edit",
    "When added": code(record.when_added),
    "Unless near": code(record.unless_near),
    Key: record.key,
    Tags: record.tags?.join(", "),
    Seen: `${times} on ${claimOf.get(record.id).first_seen}`,
    Use: useOf(record),
    Rung: record.rung + (record.enforced_by ? `, by ${record.enforced_by}` : ""),
    Check: code(record.verified_by),
    "Proposed check": !record.verified_by && code(record.proposed_check),
    "Last passed": record.verified_on,
    Standing: record.standing,
    Confidence: [
      record.confidence.toFixed(2),
      record.reckoning?.map((step) => h("p.note", {}, step)),
    ],
    Evidence: record.evidence?.map((item) =>
      h("div", {}, code(item), record.unresolved?.includes(item) && " did not resolve"),
    ),
    "Imported from": Object.entries(record.source ?? {})
      .map((pair) => pair.join(" "))
      .join(", "),
    File: code(record.path),
  };
  return h(
    "dl",
    {},
    Object.entries(facts).map(([name, value]) => value && [h("dt", {}, name), h("dd", {}, value)]),
  );
}

function drawDetail(record) {
  const dialog = element("detail");
  const claim = claimOf.get(record.id);
  const close = h("button", { type: "button", on: { click: () => dialog.close() } }, "Close");
  const tags = [statusTag, recurredTag, flagTags, importedTag].map((make) => make(record));
  const sections = [
    h("header", {}, h("code", {}, record.digest.slice(0, 8)), tags, close),
    h("h2", { id: "statement", dir: "auto" }, prose(record.statement)),
    record.detail && h("p.detail", { dir: "auto" }, record.detail),
    additionsOf(claim),
    adviceOf(claim),
    factsOf(record),
    historyOf(record),
  ];
  fill(dialog, h("article", {}, sections));
  if (!dialog.open) dialog.showModal();
  close.focus();
  dialog.scrollTop = 0;
}
