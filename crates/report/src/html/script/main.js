// Draws the page, and again for each change of the view, without moving what the reader is working on.

const searchField = /** @type {HTMLInputElement} */ (byId("search"));
const sidebar = /** @type {HTMLDetailsElement} */ (byId("sidebar"));
/** As in `filters.css`. */
const wideScreen = matchMedia("(min-width: 900px)");

/** @type {Selected} */
let selected = { found: [], shown: [], groups: [] };
/** The keys of one search are one step for Back. */
let isTypingSearch = false;

/** Gives the focus to the new copy of the control that had it, at the same place on screen. @param {() => void} draw */
function keepingFocus(draw) {
  const old = /** @type {HTMLElement} */ (document.activeElement ?? document.body);
  const top = old.getBoundingClientRect().top;
  draw();
  if (old.isConnected) return;
  const control = byKey(old.dataset.key) ?? byId("shown");
  control.focus({ preventScroll: true });
  const scroller = wideScreen.matches && sidebar.contains(control) ? sidebar : window;
  if (control.dataset.key) scroller.scrollBy(0, control.getBoundingClientRect().top - top);
  control.scrollIntoView({ block: "nearest" });
}

/** @param {Reason} reason */
function redraw(reason) {
  isTypingSearch = false;
  keepingFocus(() => {
    if (reason !== "finding") {
      selected = select();
      foldAll();
      drawFilters(selected);
    }
    drawResults(selected);
    // A new list is read from its start.
    if (reason === "filter" && wideScreen.matches && byId("controls").getBoundingClientRect().top < 0) byId("controls").scrollIntoView();
  });
  if (searchField.value !== (view.get("q") ?? "")) searchField.value = view.get("q") ?? "";
  highlightWords(byId("results"));
  const row = reason === "address" && byKey("finding " + view.get("finding"));
  if (row) {
    row.focus({ preventScroll: true });
    row.scrollIntoView();
  }
}

function listen() {
  addEventListener("popstate", (event) => readAddress(event.state?.isOurs ? "history" : "address"));
  addEventListener("keydown", onKey);
  searchField.addEventListener("input", () => {
    changeView({ q: searchField.value || null }, !isTypingSearch);
    isTypingSearch = true;
  });
  searchField.addEventListener("blur", () => (isTypingSearch = false));
  for (const key of ["by", "sort"]) {
    const menu = /** @type {HTMLSelectElement} */ (byId(key));
    menu.addEventListener("change", () => changeView({ [key]: menu.selectedIndex ? menu.value : null }));
  }
  byId("clear").addEventListener("click", () => isFiltered() && changeView(NO_FILTERS));
  byId("skip").addEventListener("click", () => byId("shown").focus());
  // "Show more" adds rows without a change of the view.
  byId("results").addEventListener("click", () => highlightWords(byId("results")));
  wideScreen.addEventListener("change", () => (sidebar.open = wideScreen.matches));
}

drawOverview();
sidebar.open = wideScreen.matches;
onViewChange = redraw;
listen();
readAddress("address");
