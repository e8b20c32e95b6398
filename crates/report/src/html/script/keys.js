// The keyboard's shortcuts. Every control is also a button or a field, which Tab reaches.

/** Moves the focus to the next row, or with -1 to the previous one. @param {1 | -1} step */
function focusRow(step) {
  const rows = /** @type {HTMLElement[]} */ ([...byId("results").querySelectorAll(".disclosure, .groups + .more, .rows + .more")]);
  const side = step > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const from = document.activeElement ?? document.body;
  (step > 0 ? rows : rows.reverse()).find((row) => from.compareDocumentPosition(row) & side)?.focus();
}

/** @type {Map<string, () => void>} */
const SHORTCUTS = new Map([
  ["/", () => /** @type {HTMLInputElement} */ (byId("search")).select()],
  ["j", () => focusRow(1)],
  ["k", () => focusRow(-1)],
]);

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const isTyping = event.target instanceof HTMLInputElement;
  const action = isTyping ? event.key === "Enter" && SHORTCUTS.get("j") : SHORTCUTS.get(event.key);
  if (!action) return;
  event.preventDefault();
  action();
}

