// The data, and the address after "#", which holds all the state so that Back and links work.

const data = JSON.parse(document.getElementById("data").textContent);
const byId = new Map(data.records.map((record) => [record.id, record]));
const lessons = data.records.filter((record) => record.status === "lesson");
const lists = new Map(
  Object.entries(data.lists).map(([name, ids]) => [name, ids.map((id) => byId.get(id))]),
);
const LIST_NAMES = {
  waiting: "waits for review",
  recurring: "recurs despite a lesson",
  stale: "may be stale",
  unused: "no evidence of use",
};

const headOf = (record) => byId.get(record.counts_toward) ?? record;
const dayOf = (record) => record.date.slice(0, 10);
const state = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const address = (wanted) =>
  `#${new URLSearchParams(Object.entries(wanted).filter(([, value]) => value))}`;
const listing = (filters) => address({ view: "records", ...filters });

