// The report, as `html.rs` wrote it. A finding refers to its texts and parts by their index in `values`.

/**
 * @typedef {number} ValueId
 * @typedef {"new" | "known" | "fixed" | "unchecked"} ListName
 * @typedef {"note" | "warning" | "error"} Severity
 *
 * @typedef {{heading: string}} ExcerptHeading
 * @typedef {{number: number | null, pieces: [string, string, string], labels: string[], isCall: boolean}} CodeLine
 * @typedef {{cost: number, threshold: number, source: string | null}} CostFigures
 * @typedef {{cost: number, text: string, place: string | null, code: string | null, isAdded: boolean}} CostRow
 * @typedef {{source: "counts" | "samples" | "pgo", isReached: boolean, isHot: boolean}} Heat
 * @typedef {{sign: " " | "-" | "+", number: number | null, text: string}} PatchLine
 * @typedef {{file: string, lines: PatchLine[]}} Hunk
 * @typedef {{message: string, safe: boolean, checked: "compiler" | "model" | "no" | null, patch: Hunk[],
 *   noEdit: string | null, isPatchLeftOut: boolean}} Fix
 * @typedef {{key: string, value: unknown}} Fact
 */

/**
 * @typedef {object} Finding
 * @property {ListName} list
 * @property {string} id Its fingerprint, with a number after it if an earlier finding has the same.
 * @property {ValueId} cause Equal for the findings of one root cause.
 * @property {Severity} severity
 * @property {string} rule
 * @property {string} title
 * @property {string} module
 * @property {string} callee Empty if a baseline did not record it.
 * @property {string} caller Empty if there is none.
 * @property {number} sites
 * @property {string} outcome
 * @property {boolean} isNewRule
 * @property {boolean} isOnCallee Whether it is about all the calls to its callee, so that its caller is an example.
 * @property {number | null} share The part of the run that inlining would save.
 * @property {Heat | null} heat
 * @property {ValueId[]} heading The rule, the title, the module and the callee.
 * @property {ValueId[]} places
 * @property {ValueId[]} notes
 * @property {ValueId[]} callers The caller, and then the functions that the call passes through.
 * @property {ValueId[]} symbols Those that differ from their names.
 * @property {ValueId[]} code Each `ExcerptHeading`, followed by its `CodeLine`s.
 * @property {ValueId[]} cost The `CostFigures` and then the `CostRow`s, or nothing.
 * @property {ValueId[]} fixes
 * @property {ValueId[]} facts
 */

/**
 * @typedef {{text: string, place: string | null, remarks: number}} TriageExample
 * @typedef {{rule: string, remarks: number, examples: TriageExample[]}} TriageCause
 * @typedef {{heading: string | null, causes: TriageCause[], unreadable: string | null, unreadableLines: string[]}} Triage
 * @typedef {{findings: number, calls: number, bytes: [number, number] | null, made: string[], left: string[]}} Fixing
 *
 * @typedef {object} Run
 * @property {string} version
 * @property {string[]} inputs
 * @property {string[]} modules Those that were judged, if the report recorded them.
 * @property {string | null} baseline Its path.
 * @property {boolean} hasBaseline
 * @property {boolean} isDiff
 * @property {boolean} knowsFixed False when only a part of the corpus was checked.
 * @property {[number, number] | null} shard Its number, and the number of shards.
 * @property {boolean} isIncomplete
 * @property {boolean} wasChecked False when there was nothing to look at.
 * @property {{modules: number, functions: number, calls: number}} checked
 * @property {number} allowed
 * @property {string | null} passedOver
 * @property {[string, number][]} stays The calls that stay, by rule.
 * @property {string | null} closingLine
 * @property {string[]} errors
 * @property {string[]} failures
 * @property {string | null} missingSource
 * @property {string[]} notices
 * @property {Triage | null} triage
 * @property {Fixing | null} fixing What `--fix` did.
 * @property {{id: string, summary: string, what: string}[]} rules
 */

/** @type {ListName[]} */
const LISTS = ["new", "known", "fixed", "unchecked"];
/** @type {Severity[]} */
const SEVERITIES = ["note", "warning", "error"];
const WORST_FIRST = [...SEVERITIES].reverse();
const OUTCOMES = ["goes away", "may stay a call", "stays a call", "is forced inline"];

/** @type {{run: Run, findings: any[][], values: any[]}} */
const { run, findings: rows, values } = JSON.parse(document.getElementById("data")?.textContent ?? "");
const manuals = new Map(run.rules.map((rule) => [rule.id, rule]));

/** @type {Map<string, number>} */
const fingerprintUses = new Map();

/**
 * Names the columns of `html/finding.rs`. The findings of a baseline have only the first ten.
 * @param {any[]} row
 * @returns {Finding}
 */
function findingOf([
  list, fingerprint, cause, severity, rule, title, module, callee, places, notes,
  sites = 0, outcome = 2, isNewRule = 0, isOnCallee = 0, share = null, heat = null,
  callers = [], symbols = [], code = [], cost = [], fixes = [], facts = [],
]) {
  const use = (fingerprintUses.get(fingerprint) ?? 0) + 1;
  fingerprintUses.set(fingerprint, use);
  return {
    list: LISTS[list],
    id: use === 1 ? fingerprint : `${fingerprint}-${use}`,
    severity: SEVERITIES[severity],
    rule: values[rule],
    title: values[title],
    module: values[module],
    callee: values[callee],
    caller: callers.length ? values[callers[0]] : "",
    outcome: OUTCOMES[outcome],
    isNewRule: Boolean(isNewRule),
    isOnCallee: Boolean(isOnCallee),
    heat: heat === null ? null : values[heat],
    heading: [rule, title, module, callee],
    cause, sites, share, places, notes, callers, symbols, code, cost, fixes, facts,
  };
}

/**
 * In the order of each key's first item.
 * @template Item, Key
 * @param {Item[]} items
 * @param {(item: Item) => Key} keyOf
 * @returns {Map<Key, Item[]>}
 */
function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

const findings = rows.map(findingOf);
const lists = grouped(findings, (finding) => finding.list);

/** @type {(name: ListName) => Finding[]} */
const listed = (name) => lists.get(name) ?? [];
/** @type {(ids: ValueId[]) => any[]} */
const valuesOf = (ids) => ids.map((id) => values[id]);
/** @type {(some: Finding[]) => number} */
const sitesOf = (some) => some.reduce((sum, finding) => sum + finding.sites, 0);
/** @type {(some: Finding[]) => number} */
const shareOf = (some) => some.reduce((sum, finding) => sum + (finding.share ?? 0), 0);
/** @type {(some: Finding[]) => number} */
const causesOf = (some) => new Set(some.map((finding) => finding.cause)).size;
/** @type {(finding: Finding) => string} */
const placeOf = (finding) => (finding.places.length ? values[finding.places[0]] : "");
/** @type {(finding: Finding) => CostFigures | null} */
const figuresOf = (finding) => (finding.cost.length ? values[finding.cost[0]] : null);
/** Whether it is known only from the baseline, which keeps little of it. @type {(list: ListName) => boolean} */
const isEarlier = (list) => list === "fixed" || list === "unchecked";

