// What to do about a claim. The library chose the commands; here they are shown and copied.

const shellWord = (text) => `'${text.replaceAll("'", "'\\''")}'`;

function remedyOf({ when, command, asks }) {
  const line = h("pre", {}, command);
  const button = h(
    "button",
    { type: "button", "aria-live": "polite", on: { click: copy } },
    "Copy",
  );
  const answer =
    asks &&
    h("input", { placeholder: `Type ${asks}`, "aria-label": asks, on: { input: complete } });
  button.disabled = Boolean(asks);

  function complete() {
    const typed = answer.value.trim();
    fill(line, command, typed && ` ${shellWord(typed)}`);
    fill(button, "Copy").disabled = !typed;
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

function adviceOf(claim) {
  return h(
    "section.advice",
    { "aria-label": "What to do" },
    claim.advice.map(({ reason, remedies }) => [h("p.reason", {}, reason), remedies.map(remedyOf)]),
  );
}
