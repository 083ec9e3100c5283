// What happened to a record, by date: its sightings, its verdicts and what waits to be added.

const MOST_SIGHTINGS = 100;

function datedItem({ day, title, lines }) {
  const paragraphs = lines.flat().map((line) => line && h("p", { dir: "auto" }, line));
  return h("li", {}, h("time", {}, day), h("div", {}, title, paragraphs));
}

function additionEntry(addition) {
  const { date, about, applies_to: globs = [], severity, detail, edited, origin } = addition;
  const scope = [about, ...globs].filter(Boolean).join(", ");
  const whose = importedFrom(addition) ?? `by ${origin}`;
  const how = edited ? " an edit after its review" : ` a repeat ${whose}`;
  return {
    day: date,
    title: [tag("unreviewed", "wait"), how],
    lines: [scope && `applies to ${scope}`, severity && `severity ${severity}`, detail],
  };
}

function saidBy({ applies_to, severity, key, tags, proposed_check, detail, evidence = [] }) {
  const facts = { "applies to": applies_to, severity, key, tags, "proposed check": proposed_check };
  return [
    ...Object.entries(facts).map(
      ([name, value]) => value && `${name} ${[value].flat().join(", ")}`,
    ),
    detail,
    ...evidence.map((item) => `evidence ${item}`),
  ];
}

function sightingEntry(sighting, isFirst, record) {
  const waitsApart = sighting.status === "candidate" && sighting.id !== record.id;
  const where = ` (${importedFrom(sighting) ?? sighting.origin}), episode ${sighting.episode}`;
  return {
    day: sighting.date.slice(0, 10),
    title: [h("strong", {}, isFirst ? "recorded" : "seen again"), where],
    lines: [
      sighting.digest !== record.digest && recordLink(sighting.id),
      waitsApart && saidBy(sighting),
    ],
  };
}

function verdictEntry(step) {
  const who = step.author && ` by ${step.author} `;
  return {
    day: step.at.slice(0, 10),
    title: [h("strong", {}, step.verb), who, step.disputed && tag("disputed", "hurt")],
    lines: [
      step.reason,
      step.vote,
      step.result && `${step.command ?? "its check"}: ${step.result}`,
      step.into && recordLink(step.into),
      Object.entries(step.set ?? {}).map(([name, value]) => `${name} → ${value}`),
      step.evidence,
    ],
  };
}

// Merged, not sorted: the verdicts are in the order in which they saw each other.
function interleaved(sightings, verdicts) {
  const entries = [];
  while (sightings.length && verdicts.length) {
    entries.push((sightings[0].day <= verdicts[0].day ? sightings : verdicts).shift());
  }
  return [...entries, ...sightings, ...verdicts];
}

function additionsOf(claim) {
  const entries = (additionsTo.get(claim.id) ?? []).map(additionEntry);
  const heading = h("h3", {}, "Additions, which are not served");
  return entries.length > 0 && [heading, h("ol.history", {}, entries.map(datedItem))];
}

function historyOf(record) {
  const kin = claimOf.get(record.id).records.map((id) => byId.get(id));
  const sightings = kin
    .slice(0, MOST_SIGHTINGS)
    .map((each, at) => sightingEntry(each, !at, record));
  const verdicts = (data.histories[record.digest] ?? []).map(verdictEntry);
  const left = kin.length - MOST_SIGHTINGS;
  return [
    h("h3", {}, "History"),
    h("ol.history", {}, interleaved(sightings, verdicts).map(datedItem)),
    left > 0 && h("p.note", {}, `Seen ${plural(left, "more time")}.`),
  ];
}
