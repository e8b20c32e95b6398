// Makes elements and phrases. Text from the report reaches the page only as text nodes, never as markup.

/** @typedef {Node | string | null | undefined | false} Child What is neither a node nor text is left out. */

/** @type {(id: string) => HTMLElement} */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {(children: Child[]) => (Node | string)[]} */
const present = (children) => /** @type {(Node | string)[]} */ (children.filter(Boolean));
/** @type {(id: string, ...children: Child[]) => void} */
const fill = (id, ...children) => byId(id).replaceChildren(...present(children));

/**
 * @param {string} selector As in "tag.class.class".
 * @param {...Child} children
 * @returns {HTMLElement}
 */
function make(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...present(children));
  return element;
}

/**
 * @param {HTMLElement} element
 * @param {Record<string, string | number | boolean>} attributes
 * @returns {HTMLElement}
 */
function having(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

/**
 * @param {string} classes As in ".class.class".
 * @param {string} key The same each time that it is drawn, so that it can keep the focus.
 * @param {() => void} action
 * @param {...Child} children
 * @returns {HTMLElement}
 */
function button(classes, key, action, ...children) {
  const element = having(make("button" + classes, ...children), { type: "button", "data-key": key });
  element.addEventListener("click", action);
  return element;
}

/** @type {(key: string | undefined) => HTMLElement | null} */
const byKey = (key) => (key ? document.querySelector(`[data-key="${CSS.escape(key)}"]`) : null);

/** A picture of what the text beside it says. @type {(selector: string, part: number) => HTMLElement} */
function stripe(selector, part) {
  const element = make(selector);
  element.style.width = `${100 * Math.min(Math.max(part, 0), 1)}%`;
  return element;
}

/** An entry of a legend. @type {(tone: string, text: string) => HTMLElement} */
const swatch = (tone, text) => make("span.swatch." + tone, text);

const NUMBERS = new Intl.NumberFormat("en-US");
/** @type {(number: number) => string} */
const digits = (number) => NUMBERS.format(number);
/** @type {(number: number, noun: string) => string} */
const count = (number, noun) => `${digits(number)} ${noun}${number === 1 ? "" : "s"}`;
/** @type {(text: string) => string} */
const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);
/** Sets what stands between backticks as code. @type {(text: string) => Child[]} */
const prose = (text) => text.split("`").map((piece, at) => (at % 2 ? make("code", piece) : piece));
/** Lets a name or a path wrap between its parts. @type {(name: string) => Child[]} */
const breakable = (name) => name.split(/(?<=::|\/|[a-z]_)/).flatMap((part) => [part, make("wbr")]);
/** @type {(separator: string, children: Child[]) => Child[]} */
const joined = (separator, children) => present(children).flatMap((child, at) => (at ? [separator, child] : [child]));

/** @typedef {{from: number, to: number}} Extent The items of a list that are drawn. */

/** More than this many items are never drawn by one click. */
const MAX_AT_ONCE = 500;

/**
 * A list that draws some of its items, and the others on request.
 * @template Item
 * @param {string} selector The list's.
 * @param {Item[]} items
 * @param {Extent} extent Grows as more is asked for.
 * @param {(item: Item) => HTMLElement} draw Makes an `li`.
 * @returns {HTMLElement}
 */
function paged(selector, items, extent, draw) {
  const list = make(selector, ...items.slice(extent.from, extent.to).map(draw));
  const whole = make("div.paged", list);
  /** @param {boolean} isForward */
  const offer = (isForward) => {
    const left = isForward ? items.length - extent.to : extent.from;
    if (left <= 0) return;
    const step = left <= MAX_AT_ONCE ? left : MAX_AT_ONCE / 5;
    const which = isForward ? "more" : "earlier";
    const text = step === left ? `Show ${digits(left)} ${which}` : `Show ${step} ${which} (of ${digits(left)})`;
    const more = button(".link.more", "", () => {
      const from = isForward ? extent.to : extent.from - step;
      const added = items.slice(from, from + step).map(draw);
      Object.assign(extent, isForward ? { to: from + step } : { from });
      list[isForward ? "append" : "prepend"](...added);
      more.remove();
      offer(isForward);
      (added[0].querySelector("button") ?? having(added[0], { tabindex: -1 })).focus();
    }, text);
    whole[isForward ? "append" : "prepend"](more);
  };
  offer(false);
  offer(true);
  return whole;
}

/** @type {(size: number) => Extent} */
const first = (size) => ({ from: 0, to: size });

