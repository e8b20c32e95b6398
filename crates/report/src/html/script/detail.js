// Draws all that is known of one finding.

const FIRST_CALL_SITES = 48;
const BY_FILE_AND_LINE = new Intl.Collator("en-US", { numeric: true }).compare;
const CHECKS = {
  compiler: "Checked by a rebuild: the call went",
  model: "Checked on inlinewhy's model",
  no: "Not tried",
};

/** Nothing, if it has no content. @type {(title: string, ...content: Child[]) => Child} */
function section(title, ...content) {
  return present(content).length > 0 && make("div.section", make("h4", title), make("div", ...content));
}

/** @type {(finding: Finding) => boolean} */
const hasExampleCaller = (finding) => finding.isOnCallee && finding.sites > 1;

/** @type {(finding: Finding) => Child} */
function callChain(finding) {
  if (!finding.callers.length) return null;
  /** @type {(name: string, role: string) => HTMLElement} */
  const step = (name, role) => make("li", make("span.role", role), make("code", name));
  const callers = valuesOf(finding.callers).map((name, at) => step(name, at ? "through" : hasExampleCaller(finding) ? "a caller" : "caller"));
  return make("ol.chain", ...callers, step(finding.callee, "callee"));
}

/** @type {(fix: Fix) => HTMLElement} */
function fixItem({ message, safe, checked, patch, noEdit, isPatchLeftOut }) {
  return make("li.fix",
    make("p", ...prose(message)),
    make("p.tags",
      safe ? make("span.tag.good", "Safe") : make("span.tag.warning", "Unsafe: can change behaviour"), " ",
      make(checked === "compiler" ? "span.tag.good" : "span.tag", checked ? CHECKS[checked] : "No record of a check")),
    ...patch.map(patchHunk),
    noEdit && make("p.dim", "No patch: ", ...prose(noEdit), "."),
    isPatchLeftOut && make("p.dim", ...prose("The page has patches for its first new findings only. `--diff` prints the others.")));
}

/** Left out when the row says it all. @type {(finding: Finding) => Child[]} */
function callSites(finding) {
  if (!finding.places.length || finding.sites < 2 && finding.places.length < 2) return [];
  const places = /** @type {string[]} */ (valuesOf(finding.places)).sort(BY_FILE_AND_LINE);
  return [
    finding.sites > places.length && make("p.dim", `${count(finding.sites, "call site")}, at ${count(places.length, "known place")}:`),
    paged("ul.sites", places, first(FIRST_CALL_SITES), (place) => make("li.place", place)),
  ];
}

/** @type {(value: unknown) => string} */
function factText(value) {
  if (Array.isArray(value)) return value.map(factText).join(value.some((item) => typeof item === "object") ? "\n" : ", ") || "none";
  if (value === null || typeof value !== "object") return String(value);
  return Object.entries(value).map(([key, inner]) => `${key}: ${factText(inner)}`).join(", ");
}

/** The keys are those of the JSON report. @type {(finding: Finding) => Child} */
function evidence(finding) {
  /** @type {Fact[]} */
  const symbols = valuesOf(finding.symbols).map((value) => ({ key: "symbol", value }));
  /** @type {Fact[]} */
  const facts = [...valuesOf(finding.facts), ...symbols, { key: "module", value: finding.module }];
  const entries = facts.flatMap(({ key, value }) => [make("dt", key), make("dd", factText(value))]);
  return make("details", make("summary", "Evidence"), make("dl.facts", ...entries));
}

/** @type {(finding: Finding) => HTMLElement} */
function findingDetail(finding) {
  const manual = manuals.get(finding.rule);
  return make("div.detail." + finding.severity,
    section(finding.callers.length ? capitalized(finding.outcome) : "", callChain(finding)),
    section("Code", ...excerpts(finding)),
    section(isEarlier(finding.list) ? "Now" : "Why", ...valuesOf(finding.notes).map((note) => make("p", ...prose(note)))),
    section("Hotness", heatAccount(finding)),
    section("Fixes", finding.fixes.length > 0 && make("ol.fixes", ...valuesOf(finding.fixes).map(fixItem))),
    section("Call sites", ...callSites(finding)),
    section("Cost", ...costAccount(finding)),
    section("More",
      manual && make("details", make("summary", `About ${finding.rule}`), make("p", ...prose(manual.what))),
      !isEarlier(finding.list) && evidence(finding),
      make("p", having(make("a.address", "Link to this finding"), { href: "#" + new URLSearchParams({ finding: finding.id }) }))));
}

