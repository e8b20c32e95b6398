// Appended to a report's page: searches for SEARCH, clicks the filters, and writes down what it saw.
{
  const all = (/** @type {string} */ selector) => document.querySelectorAll(selector);
  const shown = () => Number(all("#shown")[0].textContent.match(/([\d,]+) finding/)[1].replaceAll(",", ""));
  const type = (/** @type {string} */ text) => {
    all("#search")[0].value = text;
    all("#search")[0].dispatchEvent(new Event("input"));
    document.body.getBoundingClientRect();
  };
  const clickTwice = (/** @type {string} */ selector) => {
    all(selector)[0].click();
    const count = shown();
    all(selector)[0].click();
    return count;
  };

  document.body.getBoundingClientRect();
  const seen = { loaded: Math.round(performance.now()), shown: shown(), elements: all("*").length };
  const start = performance.now();
  type(SEARCH);
  Object.assign(seen, {
    searched: Math.round(performance.now() - start),
    found: shown(),
    text: all(".cause .title")[0].textContent,
    markup: all("main b:not(.fix b), main i, nav b").length,
    chain: Math.min(all(".cause .node").length, 2),
    excerpts: all(".cause .excerpt mark").length,
  });
  type("");
  Object.assign(seen, { byBar: clickTwice(".bar"), bySeverity: clickTwice("#severities button"), restored: shown() });

  const output = Object.assign(document.createElement("output"), { hidden: true, textContent: JSON.stringify(seen) });
  document.getElementById("data").remove();
  document.body.append(output);
}
