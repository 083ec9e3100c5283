// The pieces that every view is built from. Strings become text nodes here, and never markup.

const element = (id) => document.getElementById(id);
const number = (count) => count.toLocaleString("en");
const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

// h("a.row", {href}, child, ...). Styles go through the CSSOM, as the policy bars the attribute.
function h(selector, { style, on, ...attributes }, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  Object.assign(node.style, style);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const [name, listener] of Object.entries(on ?? {})) node.addEventListener(name, listener);
  return fill(node, children);
}

function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

const tag = (text, tone = "plain") => h(`span.tag.${tone}`, {}, text);
const empty = (text) => h("p.empty", {}, text);
const legend = (...keys) =>
  h(
    "p.legend",
    {},
    keys.map(([tone, text]) => h(`span.${tone}`, {}, text)),
  );

function card(name, title, aside, ...body) {
  const heading = h("header", {}, h("h2", {}, title), aside);
  return h("section.card", { id: name, "aria-label": title }, heading, body);
}

function statusTag({ status }) {
  return tag(status, { lesson: "good", candidate: "wait", contested: "hurt" }[status]);
}

const flagTags = (record) =>
  (record.flags ?? []).map((flag) => tag(flag, flag === "failing" ? "hurt" : "plain"));

// What a claim waits for, beyond being a candidate.
const decisionTags = (claim) => [
  claim.replaces && claim.status === "candidate" && tag("correction", "wait"),
  claim.wrong_votes && tag(`called wrong ${claim.wrong_votes}×`, "hurt"),
  additionsTo.has(claim.id) && tag(plural(additionsTo.get(claim.id).length, "addition"), "wait"),
];

const seenTag = (record) => record.frequency > 1 && tag(`seen ${number(record.frequency)}×`);
const recurredTag = (record) => record.recurred && tag(`recurred ${record.recurred}×`, "hurt");
const idleTag = (record) =>
  tag(`no evidence of use in ${plural(data.usage[record.digest].observed_days, "observed day")}`);

const importedFrom = ({ source }) => source && `imported from ${source.tool ?? "another tool"}`;
const importedTag = (record) => record.source && tag(importedFrom(record));

// Stored text is often Markdown; backticks are the one mark worth honouring.
const prose = (text) =>
  text.split(/`([^`\n]+)`/).map((piece, at) => (at % 2 ? h("code", {}, piece) : piece));

const reasonOf = (claim) => h("span.why", {}, prose(claim.advice[0].reason));

// `view` is the state that the row stands in, which closing its record comes back to.
function row(view, record, ...notes) {
  return h(
    "li",
    {},
    h(
      "a.row",
      { href: address({ ...view, record: record.id }) },
      h("span.statement", { dir: "auto" }, prose(record.statement)),
      h("span.notes", {}, h("span.about", {}, record.about), notes),
    ),
  );
}
