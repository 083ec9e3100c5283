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
    Replaces: record.status !== "candidate" && record.replaces && recordLink(record.replaces),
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
    Outcomes: outcomesOf(record),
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

// The corrections that wait, each beside the old text, whichever of the two is open.
function correctionsOf(claim) {
  const wording = (each) => [
    each === claim ? prose(each.statement) : recordLink(each.id),
    each.detail && h("p.note", {}, each.detail),
  ];
  return lists.get("waiting").map((waiting) => {
    const old =
      waiting.status === "candidate" && claimOf.get(headOf(byId.get(waiting.replaces) ?? {}).id);
    return (
      old &&
      [old, waiting].includes(claim) &&
      h(
        "section.correction",
        {},
        h("h3", {}, "A correction waits for review"),
        comparison(["old", wording(old)], ["new", wording(waiting)]),
      )
    );
  });
}

function drawDialog(heading, ...sections) {
  const dialog = element("detail");
  const close = h("button", { type: "button", on: { click: () => dialog.close() } }, "Close");
  fill(dialog, h("article", {}, h("header", {}, h("div", {}, heading), close), sections));
  if (!dialog.open) dialog.showModal();
  close.focus();
  dialog.scrollTop = 0;
}

function drawDetail(record) {
  const claim = claimOf.get(record.id);
  const tags = [statusTag, recurredTag, flagTags, decisionTags, importedTag].map((make) =>
    make(record),
  );
  drawDialog(
    [h("code", {}, record.digest.slice(0, 8)), tags],
    h("h2", { id: "statement", dir: "auto" }, prose(record.statement)),
    record.detail && h("p.detail", { dir: "auto" }, record.detail),
    correctionsOf(claim),
    additionsOf(claim),
    adviceOf(claim),
    factsOf(record),
    historyOf(record),
  );
}

// `ref` is from the address: an id, the start of an id or a digest, or an imported id.
function drawLinked(ref) {
  const named = byId.has(ref)
    ? [byId.get(ref)]
    : claims.filter((claim) => isNamedBy(claim, folded(ref)));
  if (named.length === 1) return drawDetail(named[0]);
  drawDialog(
    h("code", {}, ref.slice(0, 80)),
    h(
      "h2",
      { id: "statement" },
      named.length
        ? `${plural(named.length, "claim")} have an id that starts like this`
        : "No record has this id",
    ),
    !named.length &&
      h(
        "p.note",
        {},
        `This report is of ${data.at.slice(0, 10)}. The record may be newer, or on another branch.`,
      ),
    named.slice(0, PAGE).map((claim) => h("p.detail", {}, recordLink(claim.id))),
  );
}
