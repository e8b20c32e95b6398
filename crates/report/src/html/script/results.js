// Draws the list: a card for each group, a row for each of its findings, and one finding open below its row.

const FIRST_GROUPS = 50;
const FIRST_ROWS = 25;

/** What has been unfolded since the filters last changed. */
const unfolded = {
  /** @type {Set<string>} */
  groups: new Set(),
  /** By the key of a group, or null for the list of groups. @type {Map<string | null, Extent>} */
  extents: new Map(),
  /** Kept, so that what is unfolded within it stays so. @type {{finding: Finding, element: HTMLElement} | null} */
  detail: null,
};
const hasManyModules = findings.some((finding) => finding.module !== findings[0].module);

function foldAll() {
  unfolded.groups.clear();
  unfolded.extents.clear();
  unfolded.detail = null;
}

/** The part of a list to draw, which holds the item at `needed`. @type {(key: string | null, size: number, needed: number) => Extent} */
function extentOf(key, size, needed) {
  let extent = unfolded.extents.get(key) ?? first(size);
  if (needed >= 0 && (needed < extent.from || needed >= extent.to)) extent = { from: needed, to: needed + size };
  unfolded.extents.set(key, extent);
  return extent;
}

/** Unless the address says otherwise, the worst finding is open, or the only cause that filters left. @type {(selected: Selected) => Finding | undefined} */
function findingToOpen({ shown, groups }) {
  if (view.has("finding")) return shown.find((finding) => finding.id === view.get("finding"));
  const isUntouched = !isFiltered() && !view.has("by") && !view.has("sort") && !isEarlier(chosenList());
  return isUntouched || causesOf(groups[0]?.members ?? []) === 1 && groups.length === 1 ? groups[0]?.members[0] : undefined;
}

/** @type {(finding: Finding) => HTMLElement} */
function detailOf(finding) {
  if (unfolded.detail?.finding !== finding) unfolded.detail = { finding, element: findingDetail(finding) };
  return unfolded.detail.element;
}

/** @type {(finding: Finding) => HTMLElement} */
const severityTag = ({ list, severity }) =>
  list === "fixed" ? make("span.severity.good", `Fixed ${severity}`) : make("span.severity." + severity, capitalized(severity));

/** @type {(finding: Finding) => Child[]} */
function whereabouts(finding) {
  const place = placeOf(finding);
  return [place && make("span.place", place), (hasManyModules || !place) && make("span.module", finding.module)];
}

/** @type {(some: Finding[]) => HTMLElement} */
function figures(some) {
  const cost = some.every((finding) => finding.cost[0] === some[0].cost[0]) && figuresOf(some[0]);
  const sites = sitesOf(some);
  return make("span.figures", ...joined(" ", [
    saving(some),
    make("span", ...joined(", ", [some.length > 1 && count(some.length, "finding"), sites > 0 && count(sites, "call site")])),
    cost && make("span", `cost ${digits(cost.cost)} / ${digits(cost.threshold)}`),
  ]));
}

/**
 * @param {string} classes
 * @param {string} key
 * @param {boolean} isOpen
 * @param {() => void} action
 * @param {{title: Child[], about: Child[], hint: Child, members: Finding[]}} content
 * @returns {HTMLElement}
 */
function disclosure(classes, key, isOpen, action, { title, about, hint, members }) {
  const words = make("span.words", make("span.title", ...title), " ", make("span.about", ...joined(" · ", about)), " ", hint);
  return having(button(".disclosure" + classes, key, action, words, " ", figures(members)), { "aria-expanded": isOpen });
}

/** Makes the rows of a group, which leave out what they share and show what tells them apart. @type {(members: Finding[], open: Finding | undefined) => (finding: Finding) => HTMLElement} */
function rowMaker(members, open) {
  /** @type {(key: "callee" | "rule" | "severity") => boolean} */
  const varies = (key) => members.some((finding) => finding[key] !== members[0][key]);
  const [showsCallee, showsRule, showsSeverity] = [varies("callee"), varies("rule"), varies("severity")];
  /** @type {(finding: Finding) => string} */
  const looks = (finding) => [finding.rule, finding.callee, finding.caller, placeOf(finding), finding.module].join("\n");
  const alike = grouped(members, looks);
  return (finding) => {
    const twins = alike.get(looks(finding)) ?? [];
    const isOpen = finding === open;
    const call = finding.caller ? [showsCallee && make("code", finding.callee), " in ", make("code", finding.caller)] : prose(finding.title);
    const row = disclosure(".row", "finding " + finding.id, isOpen, () => openFinding(isOpen ? null : finding), {
      title: call,
      about: [
        showsSeverity && severityTag(finding), showsRule && finding.rule, ...whereabouts(finding),
        twins.length > 1 && `instance ${digits(twins.indexOf(finding) + 1)} of ${digits(twins.length)}`,
      ],
      hint: !isOpen && matchHint(finding),
      members: [finding],
    });
    return make("li", row, isOpen && detailOf(finding));
  };
}

/** @type {(group: Group, open: Finding | undefined) => HTMLElement} */
function groupCard({ key, members }, open) {
  const by = chosen("by", GROUPINGS);
  const [lead] = members;
  // A root cause is one story, which its first finding tells. Other groups are only folders.
  const isStory = by === "cause" || by === "none";
  const isSingle = isStory && members.length === 1;
  const openAt = open ? members.indexOf(open) : -1;
  if (openAt >= 0) unfolded.groups.add(key);
  const isOpen = isSingle ? openAt >= 0 : unfolded.groups.has(key);
  const toggle = () => {
    unfolded.groups[isOpen ? "delete" : "add"](key);
    openFinding(!isOpen && isStory ? lead : openAt < 0 && open ? open : null);
  };
  const worst = members.reduce((a, b) => (SEVERITIES.indexOf(b.severity) > SEVERITIES.indexOf(a.severity) ? b : a));
  const story = {
    title: [...prose(lead.title), !isSingle && make("span.dim.others", `, and ${digits(members.length - 1)} more`)],
    about: [
      severityTag(worst), lead.rule + (lead.isNewRule ? " (newer than the baseline)" : ""),
      // A title shortens names, so that the instances of a generic function have the same one.
      isSingle && !lead.title.includes(lead.caller) && make("span", hasExampleCaller(lead) ? "as in " : "in ", make("code", lead.caller)),
      ...whereabouts(lead),
    ],
  };
  const folder = () => ({
    title: [key ? make("code", key) : `No ${by} recorded`],
    about: [severityTag(worst), count(causesOf(members), "root cause"), by === "rule" && manuals.get(key)?.summary],
  });
  const head = disclosure(".head", isSingle ? "finding " + lead.id : "group " + key, isOpen, toggle,
    { ...(isStory ? story : folder()), hint: !isOpen && matchHint(lead), members });
  const body = () => (isSingle ? detailOf(lead) : paged("ol.rows", members, extentOf(key, FIRST_ROWS, openAt), rowMaker(members, open)));
  return make("li.card.group." + (lead.list === "fixed" ? "good" : worst.severity), make("h3", head), isOpen && body());
}

/** @param {Selected} selected */
function drawResults(selected) {
  const { groups } = selected;
  const open = findingToOpen(selected);
  const openAt = open ? groups.findIndex((group) => group.members.includes(open)) : -1;
  const isMissing = Boolean(view.get("finding")) && !open;
  const elsewhere = addressedFinding() ? "is hidden by the filters" : "is not in this report";
  fill("results",
    isMissing && make("p.card.aside.warning", `The finding that this address names ${elsewhere}.`),
    groups.length > 0
      ? paged("ol.groups", groups, extentOf(null, FIRST_GROUPS, openAt), (group) => groupCard(group, open))
      : make("p.card.empty", listed(chosenList()).length ? "Nothing matches the filters." : "Nothing is new since the baseline."));
}

