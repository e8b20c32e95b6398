// Draws what does not change with the view: the verdict, the run, what was not checked, and the totals.

const FIRST_ENTRIES = 10;
/** More inputs or notices than this are folded away. */
const FEW = 4;

const isPartial = run.errors.length > 0 || run.failures.length > 0 || run.isIncomplete || run.shard !== null;

/** Counts root causes, as the terminal does. A run that missed something is never called clean. @returns {string} */
function verdict() {
  const age = run.hasBaseline ? "new " : "";
  const leads = [...grouped(listed("new"), (finding) => finding.cause).values()].map(([lead]) => lead);
  const bySeverity = grouped(leads.filter((lead) => !lead.isNewRule), (lead) => lead.severity);
  const counts = WORST_FIRST.flatMap((severity) => {
    const some = bySeverity.get(severity);
    return some ? [count(some.length, age + severity)] : [];
  });
  const scope = run.shard ? ` in shard ${run.shard.join(" of ")}` : isPartial ? " in what could be checked" : "";
  const hasOnlyNotes = leads.every((lead) => lead.severity === "note");
  if (!run.wasChecked && !run.shard && (!leads.length || run.failures.length > 0 && hasOnlyNotes)) return "Nothing was checked";
  if (counts.length) return counts.join(", ") + scope;
  return (run.triage?.heading?.replace(/[:.]$/, "") ?? `No ${age}findings`) + scope;
}

/** @returns {string} */
function totals() {
  const some = listed("new");
  const sites = sitesOf(some) ? ` at ${count(sitesOf(some), "call site")}` : "";
  const uncounted = causesOf(some.filter((finding) => finding.isNewRule));
  const hot = some.filter((finding) => finding.heat?.isHot);
  return present([
    some.length > 0 && `${count(causesOf(some), "root cause")}, with ${count(some.length, "finding")}${sites}.`,
    hot.length > 0 && `Inlining the hot calls would save an estimated ${percent(shareOf(hot))} of the run.`,
    uncounted > 0 && `Rules newer than the baseline, which fail nothing, found ${count(uncounted, "root cause")}.`,
    run.allowed > 0 && `The settings allow ${count(run.allowed, "finding")}, left out here.`,
  ]).join(" ");
}

/** @type {(texts: string[]) => HTMLElement} */
const entries = (texts) => paged("ul.entries", texts, first(FIRST_ENTRIES), (text) => make("li", ...prose(text)));

/** @type {(summary: string, paths: string[]) => HTMLElement} */
function foldedPaths(summary, paths) {
  return make("details", make("summary", summary), paged("ul.paths", paths, first(FIRST_ENTRIES), (path) => make("li", make("code", path))));
}

/** @returns {Child[]} */
function runFacts() {
  const { modules, functions, calls } = run.checked;
  const checked = `${count(calls, "call")} in ${count(functions, "function")} of ${count(modules, "module")}`;
  const inputs = run.inputs.length > FEW
    ? [foldedPaths(`${run.inputs[0]} and ${digits(run.inputs.length - 1)} more`, run.inputs)]
    : joined(", ", run.inputs.map((path) => make("code", path)));
  const isBaselineUnnamed = run.hasBaseline && !run.isDiff;
  /** @type {[string, Child[]][]} */
  const facts = [
    ["Inputs", inputs],
    [run.isDiff ? "Compared with" : "Baseline", [run.baseline ? make("code", run.baseline) : isBaselineUnnamed && "the one that the stored report was compared with"]],
    ["Checked", [modules > 0 && (run.modules.some((name) => !run.inputs.includes(name)) ? foldedPaths(checked, run.modules) : checked)]],
  ];
  return facts.filter(([, content]) => present(content).length).map(([name, content]) => make("div", make("dt", name), make("dd", ...content)));
}

/** @type {(tone: string, title: string, texts: string[], isOpen: boolean) => Child} */
function aside(tone, title, texts, isOpen) {
  if (!texts.length) return null;
  const element = make("details.card.aside." + tone, make("summary", title), entries(texts));
  element.toggleAttribute("open", isOpen);
  return element;
}

/** @type {(fixing: Fixing) => Child[]} */
function fixingAsides({ findings, calls, bytes, made, left }) {
  const size = bytes ? `, and the code went from ${digits(bytes[0])} to ${count(bytes[1], "byte")}` : "";
  return [
    aside("good", `Fixed ${count(findings, "finding")}. In a rebuild ${count(calls, "call")} went${size}.`, made, made.length <= FEW),
    aside("warning", "Not fixed", left, left.length <= FEW),
  ];
}

/** @returns {Child[]} */
function asides() {
  /** @type {(tone: string, title: string, text: string) => HTMLElement} */
  const banner = (tone, title, text) => make("p.card.aside." + tone, make("b", title), " ", ...prose(text));
  return [
    run.shard && banner("warning", `This is shard ${run.shard.join(" of ")}.`,
      "It covers a part of the corpus. `inlinewhy merge` joins the JSON reports of all shards, and only then shows what is fixed."),
    run.isIncomplete && banner("error", "This report is incomplete.", "It was merged without all of its parts, so findings may be missing, and nothing is called fixed."),
    ...run.failures.map((text) => banner("error", "Not checked.", capitalized(text) + ".")),
    aside("error", `${count(run.errors.length, "input")} could not be checked`, run.errors, true),
    run.missingSource && banner("neutral", "Missing source.", run.missingSource),
    ...(run.fixing ? fixingAsides(run.fixing) : []),
    run.notices.length > FEW
      ? aside("neutral", `${count(run.notices.length, "notice")} about this run`, run.notices, false)
      : run.notices.length > 0 && make("div.card.aside.neutral", ...run.notices.map((text) => make("p", ...prose(text)))),
  ];
}

/**
 * A table of amounts by rule. A rule that has findings is a way to them.
 * @param {string} unit
 * @param {{rule: string, amount: number, extra?: Child}[]} ranked
 * @returns {HTMLElement}
 */
function ruleTable(unit, ranked) {
  const most = Math.max(1, ...ranked.map(({ amount }) => amount));
  const rows = ranked.map(({ rule, amount, extra }) => {
    const show = () => {
      changeView({ ...NO_FILTERS, list: null, rule });
      byId("shown").focus();
    };
    const hasFindings = listed("new").some((finding) => finding.rule === rule);
    return make("tr",
      make("td.figure", digits(amount)),
      make("td.weight", make("span.track", stripe("i.neutral", amount / most))),
      make("td.what", hasFindings ? button(".link", "", show, rule) : make("b", rule), " ", make("span.dim", ...prose(manuals.get(rule)?.summary ?? "")), extra));
  });
  return make("table.ranking", make("thead", make("tr", having(make("th", unit), { colspan: 2 }), make("th", "Cause"))), make("tbody", ...rows));
}

/** @type {(triage: Triage) => Child[]} */
function triageTable({ heading, causes, unreadable, unreadableLines }) {
  /** @type {(example: TriageExample) => HTMLElement} */
  const example = ({ text, place, remarks }) =>
    make("li", place && make("span.place", place), " ", ...prose(text), remarks > 1 && make("span.dim", ` (${count(remarks, "remark")})`));
  const ranked = causes.map(({ rule, remarks, examples }) => ({ rule, amount: remarks, extra: make("ul.examples", ...examples.map(example)) }));
  const title = heading?.replace(/:$/, "") ?? "";
  const isInVerdict = verdict().startsWith(title);
  const isBrief = causes.some(({ rule }) => !findings.some((finding) => finding.rule === rule));
  return [
    causes.length > 0 && having(make("section.card.panel", make("h2", isInVerdict ? "By cause, the worst first" : title),
      ruleTable("Remarks", ranked),
      isBrief && make("p.dim", ...prose("`--all` explains each of these, with its fixes."))), { id: "triage" }),
    unreadable && aside("warning", unreadable, unreadableLines, true),
  ];
}

/** @returns {Child} */
function staysTable() {
  const ranked = heaviestFirst(run.stays.map(([rule, amount]) => ({ rule, amount })), ({ amount }) => amount);
  const total = ranked.reduce((sum, { amount }) => sum + amount, 0);
  return total > 0 && make("section.card.panel", make("h2", `${count(total, "call")} ${total === 1 ? "stays" : "stay"}`),
    make("p.dim", "Most calls that stay are right to, and are no finding."), ruleTable("Calls", ranked));
}

function drawOverview() {
  document.title = `${verdict()} · inlinewhy`;
  fill("verdict", verdict());
  fill("totals", totals());
  fill("run", ...runFacts());
  fill("asides", ...asides(), ...(run.triage ? triageTable(run.triage) : []));
  fill("stays", staysTable());
  byId("lists").hidden = !run.hasBaseline;
  byId("workspace").hidden = !findings.length;
  fill("footer",
    run.passedOver && make("p", run.passedOver),
    run.closingLine && having(make("p", ...prose(run.closingLine)), { id: "closing" }),
    findings.length > 0 && make("p", "A finding is one caller, callee and rule. The findings that one change cures have one root cause. ",
      "Errors, warnings and notes are counted in root causes; what is in the baseline, fixed or allowed is counted in findings."),
    findings.length > 0 && make("p.keys", make("kbd", "/"), " searches. ", make("kbd", "j"), " and ", make("kbd", "k"),
      " go to the next and the previous row, and ", make("kbd", "Enter"), " opens it."),
    make("p", `inlinewhy ${run.version}`));
}

