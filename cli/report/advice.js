// What to do about a claim. The library chose the commands; here they are shown and copied.

// Stored text can be in the word. Fish and PowerShell would end single quotes at these characters.
const shellWord = (text) =>
  `'${text.replace(/['\\\u2018-\u201b]/g, (sign) => `'"${sign.replace("\\", "\\\\")}"'`)}'`;

function remedyOf({ when, command, asks }, claim) {
  const draft = command.endsWith("--statement") && claim.statement;
  const line = h("pre", {}, command);
  const button = h(
    "button",
    { type: "button", "aria-live": "polite", on: { click: copy } },
    "Copy",
  );
  const box = { placeholder: `Type ${asks}`, "aria-label": asks, on: { input: complete } };
  const answer =
    asks && (draft ? h("textarea", { ...box, rows: 6, dir: "auto" }, draft) : h("input", box));
  button.disabled = Boolean(asks);

  function complete() {
    const typed = answer.value.replaceAll("\n", " ").trim();
    fill(line, command, typed && ` ${shellWord(typed)}`);
    fill(button, "Copy").disabled = !typed || typed === draft;
  }

  async function copy() {
    try {
      await navigator.clipboard.writeText(line.textContent);
      fill(button, "Copied");
    } catch {
      // a page served over plain HTTP has no clipboard
      getSelection().selectAllChildren(line);
      fill(button, "Selected");
    }
  }

  return h("div.remedy", {}, h("p.note", {}, when), answer, line, button);
}

// Two texts, each under its label. Each of `sides` is a label and what it shows.
const comparison = (...sides) =>
  h(
    "dl.comparison",
    {},
    sides.map(([label, text]) => [h("dt", {}, label), h("dd", { dir: "auto" }, text)]),
  );

const changedLine = ({ path, then, now }) =>
  comparison(
    ["in", h("code", {}, path)],
    ["then", h("code.hurt", {}, then)],
    ["now", now ? h("code.good", {}, now) : "no line like it"],
  );

function adviceOf(claim) {
  return h(
    "section.advice",
    { "aria-label": "What to do" },
    claim.advice.map(({ reason, remedies, lines }) => [
      h("p.reason", {}, prose(reason)),
      lines.map(changedLine),
      remedies.map((remedy) => remedyOf(remedy, claim)),
    ]),
  );
}
