// The map of subjects: a treemap, in which area is episodes.

const MOST_TILES = 24;
const RUNNERS_UP = 8;
const LEAST_TILE = [88, 42]; // pixels, to be read and to be tapped
const STRETCH = 1.5; // names need width more than height

// The squarified layout of Bruls, Huizing and van Wijk. `weights` are in descending order.
function squarify(weights, width, height) {
  const scale = (width * height) / weights.reduce((sum, weight) => sum + weight, 0);
  const areas = weights.map((weight) => weight * scale);
  const boxes = [];
  let [x, y] = [0, 0];
  while (areas.length) {
    const upright = width - x >= height - y;
    const side = upright ? height - y : width - x;
    const depthOf = (count) => areas.slice(0, count).reduce((sum, area) => sum + area) / side;
    const worst = (count) =>
      Math.max(areas[0] / depthOf(count) ** 2, depthOf(count) ** 2 / areas[count - 1]);
    let count = 1;
    while (count < areas.length && worst(count + 1) <= worst(count)) count += 1;
    const depth = depthOf(count);
    let along = 0;
    for (const area of areas.splice(0, count)) {
      const length = area / depth;
      boxes.push(upright ? [x, y + along, depth, length] : [x + along, y, length, depth]);
      along += length;
    }
    if (upright) x += depth;
    else y += depth;
  }
  return boxes;
}

// The boxes of as many of the first weights as can be drawn large enough.
function legibleBoxes(weights, width, height) {
  for (let count = Math.min(weights.length, MOST_TILES); ; count -= 1) {
    const boxes = squarify(weights.slice(0, count), width / STRETCH, height).map(
      ([x, y, wide, tall]) => [x * STRETCH, y, wide * STRETCH, tall],
    );
    const legible = ([, , wide, tall]) => wide >= LEAST_TILE[0] && tall >= LEAST_TILE[1];
    if (count === 1 || boxes.every(legible)) return boxes;
  }
}

// Counted from the claims that a tile's link lists, so that the two agree.
const bySubject = Map.groupBy(claims, (claim) => claim.subject);
const waitingClaims = new Set(lists.get("waiting"));
const subjects = data.subjects.map(({ about, episodes }) => {
  const own = bySubject.get(about) ?? [];
  const ownLessons = own.filter((claim) => claim.status === "lesson");
  const harms = [
    ownLessons.some((lesson) => lesson.flags?.includes("failing")) && "check fails",
    ownLessons.some((lesson) => lesson.recurred) && "recurs",
  ];
  return {
    about,
    episodes,
    claims: own.length,
    waiting: own.filter((claim) => waitingClaims.has(claim)).length,
    lessons: ownLessons.length,
    harms: harms.filter(Boolean),
  };
});

function toneOf({ harms, waiting, lessons: known }) {
  if (harms.length) return "hurt";
  return waiting ? "wait" : known ? "good" : "plain";
}

function mapTile(subject, measure, [left, top, width, height]) {
  const tone = toneOf(subject);
  const counts = [
    plural(subject[measure], measure.slice(0, -1)),
    ...subject.harms,
    subject.waiting && `${number(subject.waiting)} waiting`,
    subject.lessons && plural(subject.lessons, "lesson"),
  ].filter(Boolean);
  const label = `${subject.about}: ${counts.join(", ")}`;
  const [, folder, name] = subject.about.match(/^(.*[/:](?=.))?(.*)$/s);
  const style = { left: `${left}px`, top: `${top}px`, width: `${width}px`, height: `${height}px` };
  const size = width > 140 && height > 120 ? "large" : height > 74 ? "medium" : "small";
  const href = listing({ subject: subject.about });
  return h(
    `a.tile.${tone}.${size}`,
    { href, style, title: label, "aria-label": label },
    h("span.folder", {}, folder),
    h("strong", {}, name === "." ? "whole repository" : name),
    h("span.counts", {}, counts.slice(0, size !== "large" ? 1 : width > 240 ? 3 : 2).join(" · ")),
  );
}

function mapCard() {
  const title = "Where it keeps hurting";
  if (!subjects.length) return card("map", title, null, empty("No subject is in play."));
  // An import is one episode, so a store that is all imported would be a map of equal tiles.
  let measure = subjects[0].episodes > 1 ? "episodes" : "claims";
  let drawn = "";
  const area = h("div.treemap", {});
  const runnersUp = h("p.runners", {});
  const note = h("p.note", {});
  const choices = ["episodes", "claims"].map((name) =>
    h(
      "button",
      {
        type: "button",
        on: {
          click: () => {
            measure = name;
            draw();
          },
        },
      },
      name,
    ),
  );

  function draw() {
    const { clientWidth: width, clientHeight: height } = area;
    // Not redrawn for nothing, which would lose the keyboard's place.
    if (!width || drawn === `${measure} ${width} ${height}`) return;
    drawn = `${measure} ${width} ${height}`;
    const ranked = subjects.toSorted((a, b) => b[measure] - a[measure]);
    const boxes = legibleBoxes(
      ranked.map((subject) => subject[measure]),
      width,
      height,
    );
    fill(
      area,
      boxes.map((box, at) => mapTile(ranked[at], measure, box)),
    );
    const next = ranked.slice(boxes.length, boxes.length + RUNNERS_UP);
    fill(
      runnersUp,
      next.map((subject) =>
        h(
          `a.tag.${toneOf(subject)}`,
          { href: listing({ subject: subject.about }) },
          h("strong", {}, subject.about),
          ` ${number(subject[measure])}`,
        ),
      ),
    );
    const [shown, all] = [boxes.length + next.length, plural(ranked.length, "subject")];
    fill(note, shown < ranked.length ? `The top ${shown} of ${all}` : all);
    for (const choice of choices)
      choice.setAttribute("aria-pressed", choice.textContent === measure);
  }

  new ResizeObserver(draw).observe(area);
  const keys = legend(
    ["hurt", "recurs, or its check fails"],
    ["wait", "waits for review"],
    ["good", "has a lesson"],
    ["plain", "rejected"],
  );
  const switcher = h("div.switch", { role: "group", "aria-label": "Size by" }, choices);
  return card("map", title, switcher, area, runnersUp, h("footer", {}, keys, note));
}
