// Draws a call's cost against its threshold, and the lines that make it.

/** @type {(figures: CostFigures) => HTMLElement} */
function costMeter({ cost, threshold }) {
  const whole = Math.max(cost, threshold, 1);
  const under = Math.max(Math.min(cost, threshold), 0);
  return make("div.track.meter", stripe("i.neutral", under / whole), cost > under && stripe("i.over", (cost - under) / whole));
}

/** @type {(row: CostRow, previous: CostRow | undefined, heaviest: number) => HTMLElement} */
function costRow({ cost, text, place, code, isAdded }, previous, heaviest) {
  return make(isAdded ? "tr.is-added" : "tr",
    make("td.figure", digits(cost)),
    make("td.weight", make("span.track", stripe(cost < 0 ? "i.good" : "i.neutral", Math.abs(cost) / heaviest))),
    make("td.what", isAdded && make("span.tag.over", "New"), " ", ...prose(text)),
    make("td.source", place && make("span.place", place), " ", code && place !== previous?.place && make("code", code)));
}

/** @type {(rows: CostRow[]) => HTMLElement} */
function breakdown(rows) {
  const heaviest = Math.max(1, ...rows.map((row) => Math.abs(row.cost)));
  const total = rows.reduce((sum, row) => sum + row.cost, 0);
  return make("table.breakdown",
    make("thead", make("tr", having(make("th", "Cost"), { colspan: 2 }), make("th", "For"), make("th", "Line of the callee"))),
    make("tbody", ...rows.map((row, at) => costRow(row, rows[at - 1], heaviest))),
    make("tfoot", make("tr", make("td.figure", digits(total)), make("td.weight"), having(make("td.what", "in all"), { colspan: 2 }))));
}

/** @type {(finding: Finding) => Child[]} */
function costAccount(finding) {
  const figures = figuresOf(finding);
  if (!figures) return [];
  const { cost, threshold, source } = figures;
  const rows = /** @type {CostRow[]} */ (valuesOf(finding.cost.slice(1)));
  const by = source === "compiler" ? ", says the compiler" : source === "model" ? ", by inlinewhy's model" : "";
  return [
    make("p", make("b", digits(cost)), " against a threshold of ", make("b", digits(threshold)), by + "."),
    costMeter(figures),
    make("p.legend",
      swatch("neutral", "cost"),
      cost > threshold && swatch("over", `${digits(cost - threshold)} over the threshold`),
      rows.some((row) => row.cost < 0) && swatch("good", "saving")),
    rows.length > 0 && breakdown(rows),
  ];
}

