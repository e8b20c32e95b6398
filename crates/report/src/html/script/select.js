// Picks the findings that a view lists, and puts them in groups and in order.

/**
 * @typedef {{key: string, members: Finding[]}} Group
 * @typedef {{label: string, keyOf: (finding: Finding) => string | number}} Grouping
 * @typedef {{label: string, isOffered: boolean, weightOf?: (some: Finding[]) => number}} Order The heaviest come first.
 *
 * @typedef {object} Selected
 * @property {Finding[]} found Those that pass every filter but the facets.
 * @property {Finding[]} shown
 * @property {Group[]} groups
 */

/** The first is the default. @type {Map<string, Grouping>} */
const GROUPINGS = new Map(/** @type {[string, Grouping][]} */ ([
  ["cause", { label: "root cause", keyOf: (finding) => finding.cause }],
  ["rule", { label: "rule", keyOf: (finding) => finding.rule }],
  ["callee", { label: "callee", keyOf: (finding) => finding.callee }],
  ["caller", { label: "caller", keyOf: (finding) => finding.caller }],
  ["module", { label: "module", keyOf: (finding) => finding.module }],
  ["none", { label: "nothing", keyOf: (finding) => finding.id }],
]));

/** Likewise. @type {Map<string, Order>} */
const ORDERS = new Map([
  ["report", { label: "worst first", isOffered: true }],
  ["share", { label: "hottest first", isOffered: findings.some((finding) => finding.share !== null), weightOf: shareOf }],
  ["sites", { label: "most call sites", isOffered: true, weightOf: sitesOf }],
  ["cost", { label: "nearest the threshold", isOffered: findings.some(figuresOf), weightOf: nearness }],
]);

/** Greater for the findings of which one is less far over its threshold. @type {(some: Finding[]) => number} */
function nearness(some) {
  return some.reduce((best, finding) => {
    const figures = figuresOf(finding);
    return figures ? Math.max(best, -Math.abs(figures.cost - figures.threshold)) : best;
  }, Number.MIN_SAFE_INTEGER);
}

/** The view's choice among some options, or else the first. @type {(key: ViewKey, options: Map<string, unknown>) => string} */
function chosen(key, options) {
  const value = view.get(key) ?? "";
  return options.has(value) ? value : [...options.keys()][0];
}

/** Those of the chosen severity. @type {(some: Finding[]) => Finding[]} */
function ofSeverity(some) {
  const severity = view.get("severity");
  return severity ? some.filter((finding) => finding.severity === severity) : some;
}

/** Those that pass the filters of these facets. @type {(some: Finding[], facets: Facet[]) => Finding[]} */
function within(some, facets) {
  for (const facet of facets.filter((facet) => view.has(facet))) {
    const value = view.get(facet);
    some = some.filter((finding) => finding[facet] === value);
  }
  return some;
}

/**
 * Items of one weight keep their order.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => number} weightOf
 * @returns {Item[]}
 */
function heaviestFirst(items, weightOf) {
  const weighed = items.map((item) => ({ item, weight: weightOf(item) }));
  return weighed.sort((one, other) => other.weight - one.weight).map(({ item }) => item);
}

/** @returns {Selected} */
function select() {
  const found = searched(ofSeverity(listed(chosenList())));
  const shown = within(found, FACETS);
  const { keyOf } = /** @type {Grouping} */ (GROUPINGS.get(chosen("by", GROUPINGS)));
  const { weightOf } = /** @type {Order} */ (ORDERS.get(chosen("sort", ORDERS)));
  const ordered = weightOf ? heaviestFirst(shown, (finding) => weightOf([finding])) : shown;
  const groups = [...grouped(ordered, keyOf)].map(([key, members]) => ({ key: String(key), members }));
  return { found, shown, groups: weightOf ? heaviestFirst(groups, (group) => weightOf(group.members)) : groups };
}

