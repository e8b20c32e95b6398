// Finds words in everything that a finding shows, and points out where they are.

/** @typedef {"heading" | "callers" | "places" | "fixes" | "code" | "notes" | "cost" | "symbols" | "facts"} Part */

/** The parts that are searched, each with its name if a closed row does not show it. @type {[Part, string][]} */
const SEARCHED = [
  ["heading", ""], ["fixes", "a fix"], ["code", "the code"], ["notes", "a note"], ["places", "a call site"],
  ["callers", "the call chain"], ["cost", "the cost"], ["symbols", "a symbol"], ["facts", "the evidence"],
];
/** Their values are this tool's own words, which nearly every finding has. */
const UNSEARCHED_KEYS = new Set(["checked", "source", "sign", "key"]);
const SNIPPET_REACH = 50;

/** Made at the first search. @type {string[] | undefined} */
let lowerCaseTexts;

/** @type {(value: any) => string} */
function textOf(value) {
  if (typeof value === "string") return value.replaceAll("`", "");
  if (value === null || typeof value !== "object") return "";
  // The lines around a patch are often another function's.
  if (value.sign === " ") return "";
  if (value.pieces) return `${value.pieces.join("")}\n${textOf(value.labels)}`;
  return Object.keys(value).filter((key) => !UNSEARCHED_KEYS.has(key)).map((key) => textOf(value[key])).join("\n");
}

/** The words of the search, in lower case. Those between double quotes count as one. @returns {string[]} */
function searchWords() {
  const words = (view.get("q") ?? "").toLowerCase().replaceAll("`", "").matchAll(/"([^"]*)"?|\S+/g);
  return [...words].map(([word, phrase]) => phrase ?? word).filter(Boolean);
}

/** Those that have every word. @type {(some: Finding[]) => Finding[]} */
function searched(some) {
  for (const word of searchWords()) {
    lowerCaseTexts ??= values.map((value) => textOf(value).toLowerCase());
    const hits = lowerCaseTexts.map((text) => text.includes(word));
    some = some.filter((finding) => SEARCHED.some(([part]) => finding[part].some((id) => hits[id])));
  }
  return some;
}

/** Says why a finding was found, if its row does not show that. @type {(finding: Finding) => Child} */
function matchHint(finding) {
  const inRow = [...valuesOf(finding.heading), finding.caller, placeOf(finding)].join("\n").toLowerCase();
  const word = searchWords().find((word) => !inRow.includes(word));
  if (!word) return null;
  for (const [part, name] of SEARCHED.filter(([, name]) => name)) {
    const lines = valuesOf(finding[part]).flatMap((value) => textOf(value).split("\n"));
    const line = lines.find((line) => line.toLowerCase().includes(word))?.trim();
    if (!line) continue;
    const at = line.toLowerCase().indexOf(word);
    const [from, to] = [Math.max(at - SNIPPET_REACH, 0), at + word.length + SNIPPET_REACH];
    return make("span.hint", `In ${name}: `, `${from ? "…" : ""}${line.slice(from, to)}${to < line.length ? "…" : ""}`);
  }
  return null;
}

/** Marks the words of the search without changing any element. @param {HTMLElement} root */
function highlightWords(root) {
  if (!CSS.highlights) return;
  const highlight = new Highlight();
  const words = searchWords().filter((word) => word.length > 1);
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (words.length && walker.nextNode()) {
    const node = walker.currentNode;
    const text = (node.nodeValue ?? "").toLowerCase();
    for (const word of words) {
      for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + word.length)) {
        highlight.add(new StaticRange({ startContainer: node, startOffset: at, endContainer: node, endOffset: at + word.length }));
      }
    }
  }
  CSS.highlights.set("search", highlight);
}

