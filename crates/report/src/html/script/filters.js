// Draws the controls that choose what is listed: the lists, the severities, the charts and the filters in force.

/** @typedef {{title: string, sizeOf: (some: Finding[]) => number, text: (size: number) => string}} Measure */

const FIRST_BARS = 6;
const LIST_TITLES = { new: "New", known: "Known", fixed: "Fixed", unchecked: "Not checked again" };

/** How many bars each chart shows. */
const barExtents = { rule: first(FIRST_BARS), callee: first(FIRST_BARS), module: first(FIRST_BARS) };

/** A button that sets a filter, or lifts it if it is set. @type {(classes: string, key: Filter, value: string, ...children: Child[]) => HTMLElement} */
function filterButton(classes, key, value, ...children) {
  const isOn = view.get(key) === value;
  const element = button(classes, `${key} ${value}`, () => changeView({ [key]: isOn ? null : value }), ...children);
  return having(element, { "aria-pressed": isOn });
}

/** @type {(name: ListName) => Child} */
function listTab(name) {
  const some = listed(name);
  if (name === "unchecked" && !some.length || name === "known" && run.isDiff) return null;
  const isUntold = name === "fixed" && !run.knowsFixed;
  const matches = isFiltered() && some.length > 0 && `; ${digits(within(ofSeverity(searched(some)), FACETS).length)} matching`;
  const tab = button(".card.tab." + name, "list " + name, () => changeView({ list: name === "new" ? null : name }),
    make("span.name", LIST_TITLES[name]), " ",
    make("b", isUntold ? "Cannot be told" : count(some.length, "finding")), " ",
    make("span.dim", isUntold ? "from a part of the corpus" : count(causesOf(some), "root cause"), matches));
  tab.toggleAttribute("disabled", name !== "new" && !some.length);
  return having(tab, { "aria-pressed": name === chosenList() });
}

/** What the bars measure: the most telling thing that these findings have. @type {(found: Finding[]) => Measure} */
function measureOf(found) {
  if (shareOf(found) >= LEAST_SHARE) return { title: "Would save,", sizeOf: shareOf, text: percent };
  if (sitesOf(found) > 0) return { title: "Call sites", sizeOf: sitesOf, text: digits };
  return { title: "Findings", sizeOf: (some) => some.length, text: digits };
}

/** @type {(facet: Facet, found: Finding[]) => Child} */
function chart(facet, found) {
  // A chart ignores its own filter, so that its other bars stay within reach.
  const some = within(found, FACETS.filter((other) => other !== facet));
  const { title, sizeOf, text } = measureOf(found);
  const byName = grouped(some, (finding) => finding[facet]);
  byName.delete("");
  const bars = heaviestFirst([...byName], ([, members]) => sizeOf(members));
  const longest = Math.max(sizeOf(bars[0]?.[1] ?? []), LEAST_SHARE);

  // The chosen bar is drawn however short it is, and even when other filters leave nothing of it.
  const name = view.get(facet);
  const at = bars.findIndex(([other]) => other === name);
  if (name !== null && (at < 0 || at >= barExtents[facet].to)) {
    const [bar = /** @type {[string, Finding[]]} */ ([name, []])] = at < 0 ? [] : bars.splice(at, 1);
    bars.splice(barExtents[facet].to - 1, 0, bar);
  }
  /** @type {(bar: [string, Finding[]]) => HTMLElement} */
  const draw = ([name, members]) => {
    const parts = grouped(members, (finding) => finding.severity);
    const stripes = WORST_FIRST.map((severity) => parts.has(severity) && stripe("i." + severity, sizeOf(parts.get(severity) ?? []) / longest));
    const bar = filterButton(".bar", facet, name, make("span.name", ...breakable(name)), " ", make("span.dim", text(sizeOf(members))), make("span.track", ...stripes));
    return make("li", having(bar, { title: facet === "rule" ? manuals.get(name)?.summary ?? name : name }));
  };
  return bars.length > 0 && make("div.chart." + facet + "s", make("h2", `${title} by ${facet}`), paged("ul", bars, barExtents[facet], draw));
}

/** @type {(id: "by" | "sort", options: Map<string, {label: string, isOffered?: boolean}>) => void} */
function drawChoice(id, options) {
  const menu = /** @type {HTMLSelectElement} */ (byId(id));
  const offered = [...options].filter(([, option]) => option.isOffered ?? true);
  if (!menu.length) menu.append(...offered.map(([value, { label }]) => new Option(label, value)));
  menu.value = chosen(id, options);
}

/** @type {(selected: Selected) => string} */
function tally({ shown }) {
  const list = chosenList();
  const noun = { new: run.hasBaseline ? "new finding" : "finding", known: "known finding", fixed: "fixed finding", unchecked: "unchecked finding" }[list];
  const amount = isFiltered() ? `${digits(shown.length)} of ${count(listed(list).length, noun)}` : count(shown.length, noun);
  return shown.length ? `${amount}, with ${count(causesOf(shown), "root cause")}` : amount;
}

/** @param {Selected} selected */
function drawFilters(selected) {
  const all = listed(chosenList());
  const severities = WORST_FIRST.filter((severity) => all.some((finding) => finding.severity === severity));
  const offered = WORST_FIRST.filter((severity) => severities.length > 1 && severities.includes(severity) || view.get("severity") === severity);
  if (run.hasBaseline) fill("lists", ...LISTS.map(listTab));
  fill("severities", ...offered.map((severity) => filterButton(".chip", "severity", severity, swatch(severity, severity + "s"))));
  fill("legend", ...severities.map((severity) => swatch(severity, severity)));
  fill("charts", ...FACETS.map((facet) => chart(facet, selected.found)));
  fill("filters", ...FACETS.filter((facet) => view.has(facet)).map((facet) => {
    const text = `${facet}: ${view.get(facet)}`;
    return having(button(".chip.lift", "lift " + facet, () => changeView({ [facet]: null }), text), { "aria-label": `Lift the filter ${text}` });
  }));
  fill("shown", tally(selected));
  // Not `disabled`, which would take the focus from it.
  having(byId("clear"), { "aria-disabled": !isFiltered() });
  drawChoice("by", GROUPINGS);
  drawChoice("sort", ORDERS);
}

