// Keys, and changes without a reload. Every page works without this.

const REPLACED_BY_A_CHANGE = ["tabs", "main"];
const COPIED_MS = 1500;

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const rows = () => all("[data-row]");
const currentRow = () => document.activeElement.closest("[data-row]");
const boxes = () => all('input[form="bulk"]');
const selected = () => boxes().filter((box) => box.checked);

let isChanging = false;

function focusRow(row) {
  if (!row) return;
  row.tabIndex = -1;
  row.focus({ preventScroll: true });
  row.scrollIntoView({ block: "nearest" });
}

function move(step) {
  const list = rows();
  focusRow(list[Math.max(0, list.indexOf(currentRow()) + step)]);
}

function press(key, within) {
  const control = within?.querySelector(`[data-key="${key}"]`);
  if (control?.matches(".label-field")) control.focus();
  else control?.click();
}

// An answer is for the selection if there is one, and otherwise for the row in focus.
const answer = (key) => press(key, selected().length ? document.getElementById("bulk") : currentRow());

const KEYS = {
  j: () => move(1),
  k: () => move(-1),
  o: () => currentRow()?.querySelector("[data-open]").click(),
  x: () => press("x", currentRow()),
  a: () => answer("a"),
  r: () => answer("r"),
  c: () => answer("c"),
  u: () => press("u", document),
  "/": () => document.querySelector('[type="search"]')?.select(),
};

function showSelection() {
  const box = document.querySelector("[data-select-all]");
  const count = selected().length;
  box.checked = count === boxes().length;
  box.indeterminate = count > 0 && !box.checked;
  document.querySelector("[data-selected]").textContent = count ? `${count} selected` : "Select all";
}

function announce(text) {
  document.getElementById("announcer").textContent = text;
}

function showProblem(text) {
  const toast = document.getElementById("toast");
  const problem = Object.assign(document.createElement("span"), { className: "problem", textContent: text });
  toast.querySelector("p").replaceChildren(problem);
  toast.querySelector("form")?.remove();
  toast.hidden = false;
  announce(text);
}

function showChangedPage(page, fromRow) {
  const before = rows().map((row) => row.dataset.row);
  for (const id of REPLACED_BY_A_CHANGE) document.getElementById(id).replaceWith(page.getElementById(id));
  announce(document.querySelector("#toast p").textContent);
  const after = rows();
  // Go on from the same place; after an undo, from the row that has come back.
  // By name and not by position, since rows may have come or gone above it.
  const onward = fromRow ? before.slice(before.indexOf(fromRow.dataset.row)) : [];
  const next = fromRow
    ? (onward.map((name) => after.find((row) => row.dataset.row === name)).find(Boolean) ?? after.at(-1))
    : after.find((row) => !before.includes(row.dataset.row));
  if (next) focusRow(next);
  else document.getElementById("main").focus({ preventScroll: true });
}

async function change(form, button) {
  const fromRow = form.id === "bulk" ? selected()[0]?.closest("[data-row]") : form.closest("[data-row]");
  const body = new URLSearchParams(new FormData(form, button));
  try {
    // Not `form.action`, which a field of that name would hide.
    const response = await fetch(form.getAttribute("action"), { method: "POST", body });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (response.ok) showChangedPage(page, fromRow);
    else if (response.status === 401) location.reload();
    else showProblem(page.getElementById("problem")?.textContent ?? `The server answered ${response.status}.`);
  } catch {
    showProblem("The server did not answer. Reload the page to see whether the change was made.");
  }
}

async function copy(button) {
  const source = document.getElementById(button.dataset.copy);
  if (!navigator.clipboard) return getSelection().selectAllChildren(source); // Plain HTTP has no clipboard.
  await navigator.clipboard.writeText(`${source.textContent}\n`);
  button.textContent = "Copied";
  announce("Copied");
  setTimeout(() => (button.textContent = "Copy"), COPIED_MS);
}

document.addEventListener("submit", async (event) => {
  if (!event.target.matches("[data-change]")) return;
  event.preventDefault();
  if (isChanging) return;
  isChanging = true;
  await change(event.target, event.submitter);
  isChanging = false;
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const isModified = event.ctrlKey || event.metaKey || event.altKey;
  if (target.matches('input:not([type="checkbox"]), textarea, select')) {
    if (key === "Enter" && isModified && target.matches("textarea")) target.form.requestSubmit();
    if (key === "Escape") currentRow() ? focusRow(currentRow()) : target.blur();
    return;
  }
  const action = key === "Enter" && target.matches("[data-row]") ? KEYS.o : KEYS[key];
  const isHeldAnswer = event.repeat && key !== "j" && key !== "k";
  if (!action || isModified || isHeldAnswer) return;
  event.preventDefault();
  action();
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-select-all]")) for (const box of boxes()) box.checked = target.checked;
  if (target.matches('[data-select-all], [form="bulk"]')) showSelection();
});

document.addEventListener("click", (event) => {
  const { target } = event;
  // The second click of a double click would answer the row that has slid under the pointer.
  if (event.detail > 1 && target.closest("[data-change] button")) return event.preventDefault();
  if (target.matches("[data-copy]")) copy(target);
  if (target.matches("[data-dismiss]")) {
    event.preventDefault();
    document.getElementById("toast").hidden = true;
  }
});
