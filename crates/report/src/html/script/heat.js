// Puts what a profile says into words.

/** The terminal gives no figure for less. */
const LEAST_SHARE = 0.0001;
const HEAT_SOURCES = {
  counts: "counted calls and instructions",
  samples: "samples, so only roughly",
  pgo: "the PGO counts in the IR",
};

/** With the digits that the terminal has. @type {(share: number) => string} */
function percent(share) {
  const parts = 100 * share;
  return share < LEAST_SHARE ? "under 0.01%" : `${parts.toFixed(parts < 0.995 ? 2 : parts < 9.95 ? 1 : 0)}%`;
}

/** @type {(finding: Finding) => boolean} */
const isUnreached = (finding) => finding.heat?.isReached === false;

/** For a row. Only what is hot stands out. @type {(some: Finding[]) => Child} */
function saving(some) {
  if (some.every((finding) => finding.share === null)) return null;
  const tag = some.some((finding) => finding.heat?.isHot) ? "b.share" : "span.share";
  return make(tag, some.every(isUnreached) ? "not in the profile" : `would save ${percent(shareOf(some))}`);
}

/** @type {(finding: Finding) => Child} */
function heatAccount(finding) {
  if (finding.share === null) return null;
  if (isUnreached(finding)) return make("p.share", "The profile has no sign of this call.");
  const source = finding.heat && `, as estimated from ${HEAT_SOURCES[finding.heat.source]}`;
  return make("p.share", "Inlining would save ", make("b", percent(finding.share)), " of the run", source, ".");
}
