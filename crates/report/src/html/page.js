"use strict";
// Text from the report reaches the page only as text nodes and titles, never as markup.

/** @typedef {{group: number, severity: number, rule: string, title: string, module: string, sites: number,
 *    outcome: number, callee: string, chain: number[], locations: number[], notes: number[],
 *    fixes: number[][], excerpts: [number, number[][]][], newRule: number}} Finding */

const SEVERITIES = ["note", "warning", "error"];
const OUTCOMES = ["goes away later", "may stay a call", "stays a call", "forced inline"];
const FACETS = ["rule", "callee", "module"];

const byId = (/** @type {string} */ id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
/** @type {string[]} */
const strings = data.strings;
/** @type {Finding[]} */
const findings = data.findings.map(findingOf);
/** The filters are kept in the address, so that a view can be linked to. */
let filters = new URLSearchParams(location.hash.slice(1));
/** @type {string[] | undefined} */
let lowerCase;

/** @returns {Finding} */
function findingOf([group, severity, rule, title, module, sites, outcome, chain, locations, notes, fixes, excerpts, newRule]) {
  return {
    group, severity, sites, outcome, chain, locations, notes, fixes, excerpts, newRule,
    rule: strings[rule], title: strings[title], module: strings[module], callee: strings[chain.at(-1)],
    texts: [rule, title, module, ...chain, ...locations, ...notes],
  };
}

/** An element from "tag.class.class". @returns {HTMLElement} */
function make(/** @type {string} */ selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children);
  return element;
}

function button(/** @type {string} */ selector, /** @type {() => void} */ action, ...children) {
  const element = make("button" + selector, ...children);
  element.addEventListener("click", action);
  return element;
}

const digits = (/** @type {number} */ number) => number.toLocaleString("en-US");
const plural = (/** @type {number} */ number, /** @type {string} */ noun) => noun + (number === 1 ? "" : "s");
const count = (/** @type {number} */ number, /** @type {string} */ noun) => `${digits(number)} ${plural(number, noun)}`;
const sitesOf = (/** @type {Finding[]} */ list) => list.reduce((sum, finding) => sum + finding.sites, 0);
const placeOf = (/** @type {Finding} */ finding) => strings[finding.locations[0]] ?? finding.module;
const placeInModule = (/** @type {Finding} */ finding) =>
  (finding.locations.length ? `${placeOf(finding)} in ` : "") + finding.module;
const prose = (/** @type {string} */ text) => text.split("`").map((piece, at) => (at % 2 ? make("code", piece) : piece));

/** One line that shows whole on hover. The end of a path or a name says most, so the middle goes. */
function clipped(/** @type {string} */ tag, /** @type {string} */ text, limit = Infinity) {
  const head = Math.floor(limit / 3);
  const element = make(tag + ".clip", text.length > limit ? text.slice(0, head) + "…" + text.slice(head + 1 - limit) : text);
  element.title = text;
  return element;
}

/** Appends `size` items at a time, so that the page never holds more than was asked for. */
function paged(/** @type {HTMLElement} */ parent, /** @type {any[]} */ items, /** @type {number} */ size, draw, from = 0) {
  const end = from + size;
  parent.append(...items.slice(from, end).map((item, at) => draw(item, from + at)));
  if (end < items.length) {
    const more = button(".more", () => {
      more.remove();
      paged(parent, items, Math.max(size, 25), draw, end);
    }, `Show more (${digits(items.length - end)} left)`);
    parent.append(more);
  }
  return parent;
}

/** @returns {Map<any, Finding[]>} */
function grouped(/** @type {Finding[]} */ list, /** @type {string} */ key) {
  const groups = new Map();
  for (const finding of list) groups.get(finding[key])?.push(finding) ?? groups.set(finding[key], [finding]);
  return groups;
}

function setFilter(/** @type {string} */ key, /** @type {string | null} */ value) {
  if (value) filters.set(key, value);
  else filters.delete(key);
  try {
    history.replaceState(null, "", "#" + filters);
  } catch {
    // A sandboxed frame has no address to keep them in.
  }
  drawResults();
}

function toggle(/** @type {string} */ selector, /** @type {string} */ key, /** @type {string} */ value, ...children) {
  const isOn = filters.get(key) === value;
  const element = button(selector, () => setFilter(key, isOn ? null : value), ...children);
  element.setAttribute("aria-pressed", isOn);
  return element;
}

/** The findings that have every word of the search, and the chosen severity. */
function searched() {
  const words = (filters.get("q") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length) lowerCase ??= strings.map((text) => text.toLowerCase());
  const hits = words.map((word) => lowerCase.map((text) => text.includes(word)));
  const severity = SEVERITIES.indexOf(filters.get("severity"));
  return findings.filter((finding) =>
    (severity < 0 || finding.severity === severity) && hits.every((hit) => finding.texts.some((id) => hit[id])));
}

function drawResults() {
  const found = searched();
  const within = (/** @type {string[]} */ facets) => {
    const chosen = facets.filter((key) => filters.has(key)).map((key) => [key, filters.get(key)]);
    return found.filter((finding) => chosen.every(([key, value]) => finding[key] === value));
  };
  // A chart ignores its own filter, so that its other bars stay within reach.
  byId("charts").replaceChildren(...FACETS.map((key) => chart(key, within(FACETS.filter((other) => other !== key)))));
  const present = [2, 1, 0].filter((level) => findings.some((finding) => finding.severity === level));
  byId("severities").replaceChildren(...present.map((level) => SEVERITIES[level])
    .map((name) => toggle(`.chip.${name}`, "severity", name, `${name}s`)));
  byId("filters").replaceChildren(...FACETS.filter((key) => filters.has(key))
    .map((key) => button(".chip.clip", () => setFilter(key, null), `× ${key}: ${filters.get(key)}`)));

  const shown = within(FACETS);
  const causes = [...grouped(shown, "group").values()];
  byId("shown").textContent = `${count(causes.length, "root cause")}, ${count(shown.length, "finding")}, the worst first`;
  byId("causes").replaceChildren(causes.length ? paged(make("div"), causes, 50, cause) : make("div.card.empty", "Nothing matches."));
}

function chart(/** @type {string} */ key, /** @type {Finding[]} */ list) {
  const bars = [...grouped(list, key)].map(([name, members]) => ({ name, members, sites: sitesOf(members) }));
  bars.sort((one, other) => other.sites - one.sites);
  return paged(make("section.card.chart", make("h2", `Call sites by ${key}`)), bars, 6, ({ name, members, sites }) => {
    const parts = [...grouped(members, "severity")].sort(([one], [other]) => other - one).map(([level, part]) => {
      const element = make(`i.${SEVERITIES[level]}`);
      element.style.width = `${(100 * sitesOf(part)) / Math.max(bars[0].sites, 1)}%`;
      return element;
    });
    return toggle(".bar", key, name, clipped("span", name, 64), make("span.dim", digits(sites)), make("span.track", ...parts));
  });
}

/** One root cause. Its body is drawn when it is first opened. */
function cause(/** @type {Finding[]} */ members, /** @type {number} */ index) {
  const [lead] = members;
  const severity = SEVERITIES[lead.severity];
  const element = make(`details.card.cause.${severity}`, make("summary",
    make("span.severity", severity), make("span.title", ...prose(lead.title)),
    make("span.dim", lead.chain.length > 1 ? count(sitesOf(members), "call site") : count(members.length, "finding")),
    clipped("span.where", `${lead.rule}${lead.newRule ? " (newer than the baseline)" : ""} · ${placeOf(lead)}`)));
  const fill = () => element.children.length > 1 || element.append(body(members));
  element.addEventListener("toggle", fill);
  if (index === 0) {
    element.open = true;
    fill();
  }
  return element;
}

function body(/** @type {Finding[]} */ members) {
  const detail = make("div", ...details(members[0]));
  if (members.length === 1) return make("div.body", detail);
  const list = paged(make("div"), members, 6, (finding, index) => {
    const row = button(".row", () => {
      for (const other of list.querySelectorAll(".row")) other.setAttribute("aria-pressed", other === row);
      detail.replaceChildren(...details(finding));
    }, make("span.clip", ...prose(finding.title)), clipped("span.dim", placeInModule(finding), 56));
    row.setAttribute("aria-pressed", index === 0);
    return row;
  });
  return make("div.body", detail, make("h3", `${count(members.length, "finding")} with this cause`), list);
}

function details(/** @type {Finding} */ finding) {
  const section = (/** @type {string} */ title, /** @type {Node[]} */ parts) => (parts.length ? [make("h3", title), ...parts] : []);
  const fix = ([text, isSafe]) =>
    make(isSafe ? "p.fix.good" : "p.fix.warning", make("b", isSafe ? "Safe: " : "Unsafe: "), ...prose(strings[text]));
  const places = finding.locations.map((id) => strings[id]);
  return [
    ...section(finding.chain.length > 1 ? "Call chain" : "Function", [chain(finding)]),
    ...section("Code", finding.excerpts.map(excerpt)),
    ...section("Why", finding.notes.map((id) => make("p", ...prose(strings[id])))),
    ...section("Fixes", finding.fixes.map(fix)),
    make("p.dim", `In ${finding.module}` + (places.length > 1 ? `, at ${places.join(", ")}` : "")),
  ];
}

function chain(/** @type {Finding} */ finding) {
  const last = finding.chain.length - 1;
  return make("div.chain", ...finding.chain.map((id, at) => {
    const role = at === last ? "callee" : at === 0 ? "caller" : "via";
    const node = make(`span.node.clip.${role}`, ...(last ? [make("small", role)] : []), clipped("code", strings[id], 40));
    const arrow = at === last ? make("span.arrow.last", OUTCOMES[finding.outcome]) : make("span.arrow");
    return at === 0 ? node : make("span.step", arrow, node);
  }));
}

function excerpt([heading, marks]) {
  const width = String(Math.max(...marks.map(([number]) => number))).length;
  const lines = marks.flatMap(([number, before, marked, after, message, isPrimary]) => {
    const tone = isPrimary ? ".mark.primary" : ".mark";
    const gutter = (/** @type {string} */ text) => make("span.number", number ? `${text.padStart(width)} │ ` : "");
    const indent = " ".repeat(Math.min(strings[before].length, 60));
    return [
      gutter(String(number)), strings[before], make("mark" + tone, strings[marked]), strings[after], "\n",
      gutter(""), make("span" + tone, `${indent}╰─ ${strings[message]}`), "\n",
    ];
  });
  return make("div.excerpt", clipped("div", strings[heading]), make("pre", ...lines));
}

function drawOverview() {
  const { summary, totals, errors, fixed, notices, version } = data.run;
  const leads = [...grouped(findings, "group").values()].map(([lead]) => lead);
  const age = summary.known === undefined ? "" : "new ";
  const tile = (/** @type {number} */ number, /** @type {string} */ label, tone = "") =>
    make("div.card.tile" + (number && tone ? "." + tone : ""), make("b", digits(number)), label);
  const counted = (/** @type {number} */ number, /** @type {string} */ noun, tone = "") => tile(number, plural(number, noun), tone);
  const causes = (/** @type {number} */ level) => leads.filter((lead) => lead.severity === level && !lead.newRule).length;
  byId("tiles").append(
    ...[2, 1, 0].filter((level) => level || causes(level)).map((level) => counted(causes(level), age + SEVERITIES[level], SEVERITIES[level])),
    ...(age ? [tile(summary.fixed ?? 0, "fixed", "good"), tile(summary.known, "in the baseline")] : []),
    counted(summary.modules, "module"), counted(summary.functions, "function"), counted(summary.calls, "call"));
  for (const [tone, title, ids] of [
    ["error", `${count(errors.length, "input")} could not be checked`, errors],
    ["good", `${count(fixed.length, "finding")} fixed since the baseline`, fixed],
    ["note", count(notices.length, "notice"), notices],
  ].filter(([, , ids]) => ids.length)) {
    const aside = paged(make(`details.card.${tone}`, make("summary", title)), ids, 10, (id) => make("p", ...prose(strings[id])));
    aside.open = tone === "error";
    byId("asides").append(aside);
  }
  const wasChecked = summary.modules > summary.unoptimized_modules;
  byId("totals").textContent = wasChecked || findings.length ? totals : "Nothing was checked.";
  byId("footer").textContent = `inlinewhy ${version}. Passed over ${count(summary.files_without_bitcode, "file")} without ` +
    `bitcode, ${count(summary.duplicate_modules, "duplicate module")} and ${count(summary.unoptimized_modules, "unoptimised module")}.`;
  if (!findings.length) byId("columns").replaceWith(make("div.card.empty", wasChecked ? `No ${age}findings.` : "Nothing was checked."));
}

function drawFromAddress() {
  filters = new URLSearchParams(location.hash.slice(1));
  byId("search").value = filters.get("q") ?? "";
  drawResults();
}

drawOverview();
if (findings.length) {
  drawFromAddress();
  addEventListener("hashchange", drawFromAddress);
  byId("search").addEventListener("input", (event) => setFilter("q", event.target.value));
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === byId("search")) return;
    event.preventDefault();
    byId("search").focus();
  });
}
