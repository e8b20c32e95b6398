// What is on show. All of it is kept in the address, so a view can be linked to, and Back returns to the last one.

/**
 * @typedef {"rule" | "callee" | "module"} Facet
 * @typedef {"q" | "severity" | Facet} Filter
 * @typedef {Filter | "list" | "by" | "sort" | "finding"} ViewKey
 * @typedef {Partial<Record<ViewKey, string | null>>} ViewChange A null takes its key out.
 * @typedef {"address" | "history" | "filter" | "finding"} Reason Why the view changed.
 */

/** @type {Facet[]} */
const FACETS = ["rule", "callee", "module"];
/** @type {Filter[]} */
const FILTERS = ["q", "severity", ...FACETS];
/** @type {ViewChange} */
const NO_FILTERS = Object.fromEntries(FILTERS.map((key) => [key, null]));

let view = new URLSearchParams();
/** Is told of each change. @type {(reason: Reason) => void} */
let onViewChange = () => {};

const isFiltered = () => FILTERS.some((key) => view.has(key));

/** @returns {Finding | undefined} */
function addressedFinding() {
  const id = view.get("finding");
  return id ? findings.find((finding) => finding.id === id) : undefined;
}

/** @returns {ListName} */
function chosenList() {
  return LISTS.find((name) => name === view.get("list") && lists.has(name)) ?? "new";
}

/** @param {Reason} reason */
function readAddress(reason) {
  view = new URLSearchParams(location.hash.slice(1));
  // A link outlives the night on which its finding was new.
  const list = addressedFinding()?.list;
  if (list === "new") view.delete("list");
  else if (list) view.set("list", list);
  onViewChange(reason);
}

/**
 * @param {ViewChange} change
 * @param {boolean} isStep Whether Back is to undo it.
 */
function writeAddress(change, isStep) {
  for (const [key, value] of Object.entries(change)) {
    if (value === null) view.delete(key);
    else view.set(key, value);
  }
  try {
    history[isStep ? "pushState" : "replaceState"]({ isOurs: true }, "", "#" + view);
  } catch {
    // A sandboxed frame has no address to keep it in.
  }
}

/**
 * Changes which findings are listed, or how.
 * @param {ViewChange} change
 * @param {boolean} [isStep]
 */
function changeView(change, isStep = true) {
  writeAddress({ ...change, finding: null }, isStep);
  onViewChange("filter");
}

/** Opens a finding, or with null closes the one that is open. @param {Finding | null} finding */
function openFinding(finding) {
  writeAddress({ finding: finding?.id ?? "" }, false);
  onViewChange("finding");
}

