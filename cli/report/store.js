// The data, and the address after "#", which holds all the state so that Back and links work.

const data = JSON.parse(document.getElementById("data").textContent);
const byId = new Map(data.records.map((record) => [record.id, record]));
// A claim is the record that stands for it, with what its sightings add. Every list is of claims.
const claims = data.claims.map((claim) => ({
  ...byId.get(claim.id),
  ...claim,
  advice: data.advice[claim.id],
}));
const claimOf = new Map(claims.flatMap((claim) => claim.records.map((id) => [id, claim])));
const lessons = claims.filter((claim) => claim.status === "lesson");
const lists = new Map(
  Object.entries(data.lists).map(([name, ids]) => [
    name,
    [...new Set(ids.map((id) => claimOf.get(id)))],
  ]),
);
const LIST_NAMES = {
  waiting: "waits for review",
  recurring: "recurs despite a lesson",
  stale: "in doubt",
  unseen: "not compared with the code",
  unused: "no evidence of use",
  counted: "most held, then most given",
  overridden: "always overridden",
};
const { by_lesson: countsOf, always_overridden: overriddenGuards } = data.outcomes;
const byOutcomes = ({ digest: a }, { digest: b }) =>
  countsOf[b].held - countsOf[a].held ||
  countsOf[b].given - countsOf[a].given ||
  countsOf[b].opened - countsOf[a].opened;
lists.set("counted", claims.filter((claim) => countsOf[claim.digest]).sort(byOutcomes));
lists.set(
  "overridden",
  lists.get("counted").filter((claim) => overriddenGuards.includes(claim.digest)),
);
const additionsTo = Map.groupBy(data.additions, (addition) => addition.lesson);

const headOf = (record) => byId.get(record.counts_toward) ?? record;
const state = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const address = (wanted) =>
  `#${new URLSearchParams(Object.entries(wanted).filter(([, value]) => value))}`;
const listing = (filters) => address({ view: "records", ...filters });
