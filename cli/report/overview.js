// The first view: the figures, the map, the ladder and the short lists.

const ROWS_SHOWN = 4;

function figures() {
  const count = (name) => lists.get(name).length;
  const checked = lessons.filter((lesson) => lesson.verified_on).length;
  const days = data.waiting_days;
  const age = days ? `oldest candidate: ${plural(days, "day")}` : "for a decision";
  const doubts = count("unseen")
    ? `${number(count("unseen"))} not compared with the code`
    : "changed, failing or old";
  const figure = (tone, value, title, note, filters) =>
    h(
      `a.figure.${value ? tone : "none"}`,
      { href: listing(filters) },
      h("strong", {}, number(value)),
      h("span", {}, title),
      h("small", {}, note),
    );
  return h(
    "div.figures",
    {},
    figure("good", lessons.length, "Lessons", `${number(checked)} with a check that has passed`, {
      status: "lesson",
    }),
    figure("wait", count("waiting"), "Waiting", count("waiting") ? age : "nothing to review", {
      list: "waiting",
    }),
    figure("hurt", count("recurring"), "Recurring", "shown, and hit again", { list: "recurring" }),
    figure("plain", count("stale"), "In doubt", doubts, { list: "stale" }),
    figure("plain", count("unused"), "No evidence of use", "on the days observed", {
      list: "unused",
    }),
  );
}

const RUNG_NOTES = {
  asserted: "someone said so",
  observed: "it has a receipt",
  reproduced: "its check passed",
  gated: "its check can fail",
  enforced: "CI or a hook runs it",
};

function ladderCard() {
  const having = (field, value) => lessons.filter((lesson) => lesson[field] === value).length;
  const rungs = data.rungs.toReversed().map(([rung, reachedBy]) => {
    const count = having("rung", rung);
    const width = count ? `max(4px, ${(100 * count) / lessons.length}%)` : "0";
    return h(
      "li",
      {},
      h(
        "a.rung",
        { href: listing({ status: "lesson", rung }), title: reachedBy },
        h("span", {}, rung),
        h("small", {}, RUNG_NOTES[rung]),
        h("strong", {}, number(count)),
        h("span.track", {}, h("span", { style: { width } })),
      ),
    );
  });
  const standings = data.standings.map((standing) =>
    h(
      "a",
      { href: listing({ status: "lesson", standing }) },
      h("strong", {}, number(having("standing", standing))),
      ` ${standing}`,
    ),
  );
  return card(
    "ladder",
    "How sure we are",
    h("p.note", {}, "Lessons by rung"),
    h("ol.rungs", {}, rungs),
    h("footer", {}, h("p.standings", {}, "Standing", standings)),
  );
}

function seeAll(list, text) {
  const count = lists.get(list).length;
  return count && h("a.all", { href: listing({ list }) }, `${number(count)} ${text} →`);
}

function shortList(list, title, notesOf, nothing, ...links) {
  const rows = lists
    .get(list)
    .slice(0, ROWS_SHOWN)
    .map((claim) => row({}, claim, notesOf(claim)));
  const body = rows.length ? h("ul.rows", {}, rows) : empty(nothing);
  return card(list, title, null, body, h("footer", {}, links));
}

function shortLists() {
  return [
    shortList(
      "waiting",
      "Waits for review",
      (claim) => [
        claim.status !== "candidate" && statusTag(claim),
        decisionTags(claim),
        seenTag(claim),
        importedTag(claim),
      ],
      "Nothing waits.",
      seeAll("waiting", "waiting"),
    ),
    shortList(
      "recurring",
      "Recurs despite a lesson",
      recurredTag,
      "No episode has recorded a lesson again after being shown it.",
      seeAll("recurring", "recurring"),
    ),
    shortList(
      "stale",
      "Most likely to be wrong",
      (claim) => [flagTags(claim), reasonOf(claim)],
      lists.get("unseen").length
        ? "Unknown, since lessons could not be compared with the code."
        : "No doubt was found, though a lesson can be wrong without one.",
      seeAll("stale", "in doubt"),
      seeAll("unseen", "not compared"),
    ),
  ];
}

function drawOverview() {
  if (data.records.length) {
    fill(
      element("overview"),
      figures(),
      mapCard(),
      ladderCard(),
      shortLists(),
      outcomesCard(),
      timelineCard(),
    );
    return;
  }
  const first = "hardwon knowledge observe --help";
  fill(
    element("overview"),
    card(
      "nothing",
      "Nothing is recorded yet",
      null,
      h("p.note", {}, "Record what you run into, then make this report again."),
      h("pre", {}, first),
    ),
  );
}
