// Claims by the date of their first sighting, coloured by what became of them.

// On a narrow screen the bars are rows, each with its date and its count, so there are fewer.
const narrowScreen = matchMedia("(max-width: 640px)");
const MOST_COLUMNS = 54;
const MOST_ROWS = 14;
const DAY = 86_400_000;
const isoDay = (time) => new Date(time).toISOString().slice(0, 10);

// The shortest period that fits, and the time at which each starts, with one more for the end.
function periods(first, last) {
  const mostBars = narrowScreen.matches ? MOST_ROWS : MOST_COLUMNS;
  const [year, month] = [new Date(first).getUTCFullYear(), new Date(first).getUTCMonth()];
  const monday = first - ((new Date(first).getUTCDay() + 6) % 7) * DAY;
  const monthly = (from, step) => (at) => new Date(0).setUTCFullYear(year, from + at * step, 1);
  const years = Math.ceil((new Date(last).getUTCFullYear() - year + 1) / mostBars);
  const [unit, start] = [
    ["day", (at) => first + at * DAY],
    ["week", (at) => monday + at * 7 * DAY],
    ["month", monthly(month, 1)],
    ["quarter", monthly(month - (month % 3), 3)],
    [years > 1 ? `${years} years` : "year", monthly(0, 12 * years)],
  ].find(([, startOf]) => startOf(mostBars) > last);
  const starts = [start(0)];
  while (starts.at(-1) <= last) starts.push(start(starts.length));
  return [unit, starts];
}

function timelineCard() {
  const dated = claims
    .map((claim) => [Date.parse(claim.first_seen), headOf(claim).status])
    .filter(([time]) => !Number.isNaN(time))
    .sort(([a], [b]) => a - b);
  if (!dated.length) return null;
  const last = Math.max(dated.at(-1)[0], Date.parse(data.at.slice(0, 10)));
  const [unit, starts] = periods(Math.min(dated[0][0], last - 13 * DAY), last);
  const bars = starts.slice(1).map((end, at) => ({
    from: isoDay(starts[at]),
    to: isoDay(end - DAY),
    total: 0,
    good: 0,
    wait: 0,
    plain: 0,
  }));
  for (const [time, status] of dated) {
    const bar = bars[starts.findLastIndex((start) => start <= time)];
    bar[{ lesson: "good", candidate: "wait", contested: "wait" }[status] ?? "plain"] += 1;
    bar.total += 1;
  }
  const most = Math.max(...bars.map((bar) => bar.total));
  const columns = bars.map(({ from, to, total, ...tones }) => {
    if (!total) return h("span.column", {});
    const label = `${from === to ? from : `${from} to ${to}`}: ${plural(total, "claim")}`;
    return h(
      "a.column",
      { href: listing({ from, to }), title: label, "aria-label": label },
      h("time", {}, from),
      h(
        "span.bar",
        {},
        Object.entries(tones).map(
          ([tone, count]) =>
            count && h(`span.${tone}`, { style: { flexBasis: `${(100 * count) / most}%` } }),
        ),
      ),
      h("strong", {}, number(total)),
    );
  });
  const ticks = [bars[0].from, bars[bars.length >> 1].from, isoDay(last)];
  return card(
    "timeline",
    "Timeline",
    h("p.note", {}, `New claims by ${unit}, peak ${number(most)}`),
    h("div.columns", {}, columns),
    h(
      "p.ticks",
      {},
      ticks.map((tick) => h("span", {}, tick)),
    ),
    h(
      "footer",
      {},
      legend(["good", "now in a lesson"], ["wait", "waits for review"], ["plain", "set aside"]),
    ),
  );
}
