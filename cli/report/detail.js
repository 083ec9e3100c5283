// One record in full, with its history.

const MOST_SIGHTINGS = 100;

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
    Key: record.key,
    Tags: record.tags?.join(", "),
    Seen: `${record.frequency > 1 ? `${number(record.frequency)} times, first` : "once,"} on ${claimOf.get(record.id).first_seen}`,
    Use: useOf(record),
    Rung: record.rung + (record.enforced_by ? `, by ${record.enforced_by}` : ""),
    Check: code(record.verified_by),
    "Proposed check": !record.verified_by && code(record.proposed_check),
    "Last passed": record.verified_on,
    Standing: record.standing,
    Confidence: [record.confidence.toFixed(2), record.reckoning?.map((step) => h("p.note", {}, step))],
    Evidence: record.evidence?.map((item) =>
      h("div", {}, code(item), record.unresolved?.includes(item) && " did not resolve")),
    "Imported from": Object.entries(record.source ?? {}).map((pair) => pair.join(" ")).join(", "),
    File: code(record.path),
  };
  return h("dl", {}, Object.entries(facts).map(([name, value]) =>
    value && [h("dt", {}, name), h("dd", {}, value)]));
}

function additionsOf(record) {
  const items = data.additions.filter((each) => each.lesson === record.id).map((each) => {
    const scope = [each.about, ...each.applies_to ?? []].filter(Boolean).join(", ");
    const lines = [scope && `applies to ${scope}`, each.severity && `severity ${each.severity}`, each.detail];
    return h("li", {}, h("time", {}, each.date),
      h("div", {}, tag("unreviewed", "wait"), each.edited ? " an edit after its review" : ` a repeat by ${each.origin}`,
        lines.map((line) => line && h("p", { dir: "auto" }, line))));
  });
  return items.length > 0 && [h("h3", {}, "Additions, which are not served"), h("ol.history", {}, items)];
}

function historyOf(record) {
  const entry = (at, title, rest, ...lines) => [at.slice(0, 10),
    h("li", {}, h("time", {}, at.slice(0, 10)),
      h("div", {}, h("strong", {}, title), rest, lines.flat().map((line) => line && h("p", {}, line))))];
  const kin = data.records.filter((other) =>
    other.digest === record.digest || other.counts_toward === record.id);
  const sightings = kin.slice(0, MOST_SIGHTINGS).map((other, at) =>
    entry(other.date, at ? "seen again" : "recorded", ` (${importedFrom(other) ?? other.origin}), episode ${other.episode}`,
      other.digest !== record.digest && recordLink(other.id)));
  const verdicts = (data.histories[record.digest] ?? []).map((step) => {
    const changes = Object.entries(step.set ?? {}).map(([name, value]) => `${name} → ${value}`);
    const who = [step.author && ` by ${step.author} `, step.disputed && tag("disputed", "hurt")];
    return entry(step.at, step.verb, who, step.reason, step.vote ?? [],
      step.result && `${step.command ?? "its check"}: ${step.result}`,
      step.into && recordLink(step.into), changes, step.evidence ?? []);
  });
  // Merged, not sorted: the verdicts are in the order in which they saw each other.
  sightings.sort(([a], [b]) => a.localeCompare(b));
  const entries = [];
  while (sightings.length || verdicts.length) {
    const seenFirst = sightings.length && (!verdicts.length || sightings[0][0] <= verdicts[0][0]);
    entries.push((seenFirst ? sightings : verdicts).shift()[1]);
  }
  const left = kin.length - MOST_SIGHTINGS;
  return [h("ol.history", {}, entries), left > 0 && h("p.note", {}, `Seen ${plural(left, "more time")}.`)];
}

function drawDetail(record) {
  const dialog = element("detail");
  const close = h("button", { type: "button", on: { click: () => dialog.close() } }, "Close");
  fill(dialog, h("article", {},
    h("header", {}, h("code", {}, record.digest.slice(0, 8)), statusTag(record),
      recurredTag(record), flagTags(record), importedTag(record), close),
    h("h2", { id: "statement", dir: "auto" }, prose(record.statement)),
    record.detail && h("p.detail", { dir: "auto" }, record.detail),
    additionsOf(record), adviceOf(claimOf.get(record.id)), factsOf(record),
    h("h3", {}, "History"), historyOf(record)));
  if (!dialog.open) dialog.showModal();
  close.focus();
  dialog.scrollTop = 0;
}

