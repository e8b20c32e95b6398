// Draws lines of source: with labels that point at them, and as a patch.

/**
 * Long lines wrap, and no font need be of one width. So a label floats below the row that its mark
 * ends in, and its pointer is placed by measuring.
 */
const pointerPlacer = new ResizeObserver((entries) => {
  for (const { target: line } of entries) {
    const mark = [...(line.querySelector("mark")?.getClientRects() ?? [])].at(-1);
    const label = /** @type {HTMLElement} */ (line.querySelector(".label"));
    if (!line.isConnected) pointerPlacer.unobserve(line);
    else if (mark) label.style.setProperty("--x", `${mark.left + Math.min(mark.width / 2, 14) - label.getBoundingClientRect().left}px`);
  }
});

/** @type {(number: number | null) => HTMLElement} */
const lineNumber = (number) => make("span.number", number === null ? "" : String(number));

/** @type {(line: CodeLine, previous: CodeLine | undefined) => HTMLElement} */
function labelledLine({ number, pieces: [before, marked, after], labels, isCall }, previous) {
  const texts = labels.map((text) => make("span", ...prose(text)));
  const label = make("span.label", make("span.pointer"), make("span.bubble", ...texts));
  const line = make(`div.line${isCall ? ".call" : ""}`, lineNumber(number), make("span.text", before, make("mark", marked), label, after));
  line.classList.toggle("after-gap", Boolean(number && previous?.number && number > previous.number + 1));
  pointerPlacer.observe(line);
  return line;
}

/** @type {(finding: Finding) => HTMLElement[]} */
function excerpts(finding) {
  /** @type {HTMLElement[]} */
  const drawn = [];
  valuesOf(finding.code).forEach((part, at, parts) => {
    if ("heading" in part) drawn.push(make("div.excerpt", make("div.file", part.heading)));
    else drawn.at(-1)?.append(labelledLine(part, parts[at - 1]));
  });
  return drawn;
}

/** The text, with emphasis on the part in which it differs from another. @type {(text: string, other: string) => Child[]} */
function differing(text, other) {
  /** @type {(line: string) => string[]} */
  const tokens = (line) => line.match(/\w+|[^]/gu) ?? [];
  const [own, others] = [tokens(text), tokens(other)];
  const most = Math.min(own.length, others.length);
  let [head, tail] = [0, 0];
  while (head < most && own[head] === others[head]) head++;
  while (head + tail < most && own.at(-1 - tail) === others.at(-1 - tail)) tail++;
  const end = own.length - tail;
  return [own.slice(0, head).join(""), head < end && make("b", own.slice(head, end).join("")), own.slice(end).join("")];
}

/** @type {(hunk: Hunk) => HTMLElement} */
function patchHunk({ file, lines }) {
  return make("div.excerpt.patch", make("div.file", file), ...lines.map(({ sign, number, text }, at) => {
    const partner = sign === "-" ? lines[at + 1] : lines[at - 1];
    const isReplaced = sign + partner?.sign === "-+" || sign + partner?.sign === "+-";
    const content = isReplaced ? differing(text, partner.text) : [text];
    const [tone, tag] = { " ": ["", "span"], "-": [".removed", "del"], "+": [".added", "ins"] }[sign];
    return make("div.line" + tone, lineNumber(number), make("span.sign", sign), make(tag + ".text", ...content));
  }));
}

