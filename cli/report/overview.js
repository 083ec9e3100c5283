// The first view: the figures, the map, the ladder and the short lists.

const ROWS_SHOWN = 4;

function figures() {
  const count = (name) => lists.get(name).length;
  const checked = lessons.filter((lesson) => lesson.verified_on).length;
  const age = data.waiting_days ? `the oldest for ${plural(data.waiting_days, "day")}` : "all new";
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
    figure("plain", count("stale"), "May be stale", "changed, failing or old", { list: "stale" }),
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

function shortList(name, title, rows, nothing, ...links) {
  const body = rows.length ? [h("ul.rows", {}, rows), h("footer", {}, links)] : empty(nothing);
  return card(name, title, null, body);
}

function shortLists() {
  const waiting = lists
    .get("waiting")
    .slice(0, ROWS_SHOWN)
    .map((record) =>
      row(
        {},
        record,
        record.status === "contested" && statusTag(record),
        seenTag(record),
        importedTag(record),
      ),
    );
  const recurring = lists
    .get("recurring")
    .slice(0, ROWS_SHOWN)
    .map((record) => row({}, record, recurredTag(record)));
  const unused = lists.get("unused");
  const stale = lists.get("stale").slice(0, ROWS_SHOWN - Math.min(unused.length, ROWS_SHOWN / 2));
  const idle = unused
    .filter((record) => !stale.includes(record))
    .slice(0, ROWS_SHOWN - stale.length);
  const doubted = [
    ...stale.map((record) => row({}, record, flagTags(record), reasonOf(record))),
    ...idle.map((record) => row({}, record, idleTag(record))),
  ];
  return [
    shortList(
      "waiting",
      "Waits for review",
      waiting,
      "Nothing waits.",
      seeAll("waiting", "waiting"),
    ),
    shortList(
      "recurring",
      "Recurs despite a lesson",
      recurring,
      "No episode has run into a lesson that it had been shown.",
      seeAll("recurring", "recurring"),
    ),
    shortList(
      "doubted",
      "Stale or unused",
      doubted,
      "Nothing is flagged, or was observed without use.",
      seeAll("stale", "flagged"),
      seeAll("unused", "with no evidence of use"),
    ),
  ];
}

function drawOverview() {
  if (data.records.length) {
    fill(element("overview"), figures(), mapCard(), ladderCard(), shortLists(), timelineCard());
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
