// The patient's documents, each with its time: in the editor, or with its findings marked.

import { $, fill, h } from "./dom.js";
import { light, marked } from "./highlights.js";
import { edit, removeDocument, revise, timeAsAdded } from "./patient.js";
import { state, watch } from "./state.js";
import { completed, isAhead, stamp, timeOf } from "./times.js";
import { word } from "./words.js";

const cards = new Map(); // By document. A card is kept, so that typing in it is never disturbed.

function card(id) {
  const current = () => state.documents.find((one) => one.id === id);
  const title = h("h3");
  const time = h("input.time", { autocomplete: "off" });
  time.onchange = () => revise(id, { time: (time.value = completed(time.value)) });
  let shownTime = "";
  const added = h("button.added");
  added.onclick = () => {
    timeAsAdded([id]);
    if (!box.hidden) box.focus();
  };
  const change = h("button.edit", { onclick: () => edit(id) });
  const remove = h("button.remove", { onclick: () => removeDocument(id) }, "×");
  const remark = h("p.remark");
  const box = h("textarea", { autocomplete: "off", autocorrect: false, autocapitalize: "off" });
  box.oninput = () => revise(id, { text: box.value, ...(!current().text && { added: new Date() }) });
  const note = h("div.note");
  const header = h("header", {}, title, h("div.when", {}, time, added), change, remove);
  const element = h("article.document", {}, header, remark, box, note);

  function show(document, number) {
    const [several, editing] = [state.documents.length > 1, state.editing.includes(id)];
    const name = word("document", { number: number + 1 });
    const opened = editing && box.hidden;
    for (const [part, stem] of [
      [box, "text"],
      [note, "note"],
      [time, "time"],
      [change, "edit"],
    ]) {
      part.id = number ? `${stem}-${number + 1}` : stem;
    }
    fill(title, name, document.name && h("small", { title: document.name }, " ", document.name));
    if (shownTime !== document.time) time.value = shownTime = document.time;
    time.placeholder = timeOf(number) || word("time_hint");
    time.setAttribute("aria-label", `${word("time")}: ${name}`);
    const clock = stamp(document.added).slice(-5);
    fill(added, word(editing && stamp(new Date()) === stamp(document.added) ? "time_now" : "time_added", { clock }));
    fill(change, word("edit"));
    remove.setAttribute("aria-label", (remove.title = `${word("remove")}: ${name}`));
    const [tone, says] = timeRemark(document, number, several);
    remark.className = `remark ${tone}`;
    fill(remark, says && word(says));
    // A text box reads CRLF as LF, which is no change.
    if (box.value !== document.text.replace(/\r\n?/g, "\n")) box.value = document.text;
    box.placeholder = word(several ? "paste_next" : "paste_here");
    box.setAttribute("aria-label", name);
    fill(note, !editing && marked(document.text, number));
    header.hidden = !several && !document.text;
    added.hidden = Boolean(document.time || timeOf(number));
    box.hidden = !editing;
    note.hidden = change.hidden = editing;
    return opened && box;
  }
  box.hidden = true;
  return { element, show };
}

// Leaving a time field removes its remark, which moves a pressed button from under the pointer before the click ends.
addEventListener("pointerdown", ({ target, pointerId }) => {
  if (document.activeElement?.matches(".time")) target.closest("button")?.setPointerCapture(pointerId);
});

function timeRemark({ time }, number, several) {
  const read = state.reply?.plan.documents.find(({ document }) => document === number);
  if (isAhead(time)) return ["warning", "time_ahead"];
  if (read?.past) return ["warning", "time_past"];
  if (state.reply?.placed === number) return ["warning", "time_placed"];
  if (time || !several) return ["", ""];
  return read?.time ? ["aside", "time_from_heading"] : [read ? "warning" : "aside", "time_missing"];
}

watch(["documents", "editing", "reply", "language"], () => {
  for (const [id, { element }] of cards) {
    if (state.documents.some((one) => one.id === id)) continue;
    cards.delete(id);
    element.remove();
  }
  const opened = state.documents.map((document, number) => {
    if (!cards.has(document.id)) {
      cards.set(document.id, card(document.id));
      $("documents").insertBefore(cards.get(document.id).element, $("documents").children[number] ?? null);
    }
    return cards.get(document.id).show(document, number);
  });
  light();
  $("view-plan").classList.toggle("editing", state.editing.length > 0);
  const box = opened.find(Boolean);
  box?.focus({ preventScroll: true });
  box?.parentElement.scrollIntoView({ block: "nearest" });
});

/** The ways to answer an alert that documents have no time. */
export function timeButtons(placed) {
  const lacking = state.reply.plan.documents.filter(({ document, time, past }) =>
    placed ? document === state.reply.placed : !time && !past,
  );
  const documents = lacking.map(({ document }) => state.documents[document]).sort((a, b) => a.id - b.id);
  const field = cards.get(documents[0].id).element.querySelector(".time");
  const clocks = documents.map(({ added }) => stamp(added).slice(-5)).join(" / ");
  const apart = new Set(documents.map(({ added }) => stamp(added, "medium"))).size === documents.length;
  const asAdded = word(placed ? "time_right" : "times_added", { clocks });
  return [
    h("button", { onclick: () => field.focus() }, word("give_times")),
    apart && h("button", { onclick: () => timeAsAdded(documents.map(({ id }) => id)) }, asAdded),
  ];
}
