// What the lessons did, by month and by lesson. These are counts, and no proof that one helped.

const MONTHS_SHOWN = 12;
const LESSONS_SHOWN = 5;
const OUTCOMES = {
  given: "given",
  opened: "opened",
  held: "held",
  changed_course: "changed course",
  recurred: "recurred",
};

function outcomesOf({ digest }) {
  const counts = countsOf[digest] ?? {};
  return Object.entries(OUTCOMES)
    .filter(([key]) => counts[key])
    .map(([key, name]) => `${name} ${number(counts[key])}×`)
    .join(", ");
}

// Each of `rows` is a label and its counts.
function outcomeTable(title, rows) {
  const headings = [title, ...Object.values(OUTCOMES)].map((name) =>
    h("th", { scope: "col" }, name),
  );
  const line = ([label, counts]) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, label),
      Object.keys(OUTCOMES).map((key) => h("td", {}, number(counts[key]))),
    );
  return h("table", {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, rows.map(line)));
}

function outcomesCard() {
  const title = "What the lessons did";
  const counted = lists.get("counted");
  if (!counted.length) {
    return card(
      "outcomes",
      title,
      null,
      empty("Nothing was counted here, or shared by another clone."),
    );
  }
  const months = [
    ...Object.entries(data.outcomes.by_month).slice(-MONTHS_SHOWN),
    ["all time", data.outcomes],
  ];
  const busiest = counted
    .slice(0, LESSONS_SHOWN)
    .map((claim) => [
      h(
        "a.statement",
        { href: address({ record: claim.id }), dir: "auto" },
        prose(claim.statement),
      ),
      countsOf[claim.digest],
    ]);
  const overridden = lists.get("overridden").slice(0, LESSONS_SHOWN);
  return card(
    "outcomes",
    title,
    h(
      "p.note",
      {},
      "Counted in this clone, or shared by others. No count proves that a lesson helped.",
    ),
    h("div.tables", {}, outcomeTable("Month", months), outcomeTable("Lesson", busiest)),
    overridden.length && [
      h("h3", {}, "Guards that are always overridden"),
      h(
        "ul.rows",
        {},
        overridden.map((claim) => row({}, claim, outcomesOf(claim))),
      ),
    ],
    h(
      "footer",
      {},
      h("p.note", {}, "Changed course: a guard held a call, and the same call never went through."),
      seeAll("overridden", "always overridden"),
      seeAll("counted", "by lesson"),
    ),
  );
}
