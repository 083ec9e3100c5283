// Drawing what the address asks for, and the controls at the top.

const search = element("search");
const dialog = element("detail");
let drawnView = null;
let leftFrom = null; // the overview's link that was followed, to come back to

function route() {
  const { record: ref, ...wanted } = state();
  if (!ref) dialog.close();
  else if (!history.state) {
    history.replaceState({ overItsView: !dialog.open && address(wanted) === drawnView }, "");
  }
  if (address(wanted) !== drawnView) drawView(wanted);
  if (ref) drawLinked(ref);
}

function drawView(wanted) {
  const listed = wanted.view === "records";
  const focused = document.activeElement;
  const switched = drawnView !== null && element("records").hidden === listed;
  if (switched && listed) leftFrom = element("overview").contains(focused) ? focused : null;
  drawnView = address(wanted);
  element("overview").hidden = listed;
  element("records").hidden = !listed;
  element("to-overview").setAttribute("aria-current", !listed);
  element("to-records").setAttribute("aria-current", listed);
  if (search.value !== (wanted.q ?? "")) search.value = wanted.q ?? "";
  if (listed) drawRecords(wanted);
  if (switched) scrollTo(0, 0);
  if (focused !== search && (switched || !focused.isConnected)) {
    (listed ? element("found") : leftFrom)?.focus();
  }
}

search.addEventListener("input", () => {
  const next = listing({ ...state(), q: search.value });
  // One step back leaves the search, however many keys it took.
  if (state().view === "records") location.replace(next);
  else location.hash = next;
  route();
});

dialog.addEventListener("close", () => {
  if (dialog.open || !state().record) return;
  // Closing undoes the step that opened the record, unless a link from outside did.
  if (history.state?.overItsView) history.back();
  else location.replace(address({ ...state(), record: "" }));
});
dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());

document.addEventListener("keydown", (event) => {
  if (dialog.open || event.ctrlKey || event.metaKey || event.altKey) return;
  const { key, target } = event;
  const item = target.closest(".rows li");
  let next = null;
  if (key === "/" && target !== search) next = search;
  else if (key === "ArrowDown" && item) next = item.nextSibling?.firstChild;
  else if (key === "ArrowUp" && item) next = item.previousSibling?.firstChild ?? search;
  else if (target === search && (key === "ArrowDown" || key === "Enter") && !event.isComposing) {
    next = element("results").querySelector("a");
  }
  if (next) {
    event.preventDefault();
    next.focus();
  }
});

element("theme").addEventListener("click", () => {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  dataset.theme = (dataset.theme ?? system) === "dark" ? "light" : "dark";
});

const episodes = new Set(data.records.map((record) => record.episode)).size;
document.title = `${data.repository} · hardwon report`;
fill(element("repository"), data.repository);
fill(
  element("summary"),
  `${plural(claims.length, "claim")} from ${plural(episodes, "episode")}`,
  `, as of ${data.at.slice(0, 10)}`,
);
fill(
  element("made"),
  `Made by hardwon ${data.version} at ${data.at}. For a fresh one, run `,
  h("code", {}, "hardwon report"),
  ".",
);
drawOverview();
drawFilters();
narrowScreen.addEventListener("change", () => element("timeline")?.replaceWith(timelineCard()));
addEventListener("hashchange", route);
route();
