/* global viewOf, whenViewChanges, replaceView */
/* exported page, textOf, make, styled, titled, placed, note, leftOutNote, bytesText, changeText,
            countText, shareText, shortName, barOf, linesView, factsView, filterBox, matcherOf,
            isOfJdk, walkByArrows */

/** @type {PageData} */
const page = JSON.parse(/** @type {HTMLScriptElement} */ (document.getElementById("data")).text);

/** @param {TextId} id */
function textOf(id) {
  return page.texts[id];
}

/**
 * The only way in which this page makes an element. Strings become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node|string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/**
 * @template {HTMLElement} E
 * @param {E} element
 * @param {Record<string, string|number>} properties
 * @returns {E}
 */
function styled(element, properties) {
  for (const [name, value] of Object.entries(properties)) {
    element.style.setProperty(name, String(value));
  }
  return element;
}

/**
 * @template {HTMLElement} E
 * @param {E} element
 * @param {string} title
 * @returns {E}
 */
function titled(element, title) {
  element.title = title;
  return element;
}

/**
 * In shares of its parent, so that it also fits a printed page.
 * @template {HTMLElement} E
 * @param {E} element
 * @param {Box} box
 * @param {Box} whole
 * @returns {E}
 */
function placed(element, box, whole) {
  return styled(element, {
    left: `${100 * box.x / whole.width}%`,
    top: `${100 * box.y / whole.height}%`,
    width: `${100 * box.width / whole.width}%`,
    height: `${100 * box.height / whole.height}%`,
  });
}

/** @param {...(Node|string)} children */
function note(...children) {
  return make("p", "faint", ...children);
}

/**
 * @param {{left_out: number}} list
 * @param {string} nouns
 * @param {string} command The one that lists them all.
 */
function leftOutNote({left_out}, nouns, command) {
  if (left_out === 0) return "";
  return make("p", "faint left-out", `The page leaves out ${countText(left_out)} more ${nouns}; `,
              make("code", "", `jddr ${command}`), " has all.");
}

/** @param {number} bytes */
function bytesText(bytes) {
  const units = ["bytes", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  const amount = bytes / 1024 ** power;
  return `${amount.toFixed(power > 0 && amount < 100 ? 1 : 0)} ${units[power]}`;
}

/**
 * @param {number} count
 * @param {string} [noun]
 */
function countText(count, noun) {
  const digits = count.toLocaleString("en-US");
  return noun ? `${digits} ${noun}${count === 1 ? "" : "s"}` : digits;
}

/**
 * @param {number} change
 * @param {(amount: number) => string} amountText
 */
function changeText(change, amountText) {
  return (change < 0 ? "-" : "+") + amountText(Math.abs(change));
}

/**
 * Without packages.
 * @param {string} name
 */
function shortName(name) {
  return name.replace(/\b(?:[a-z_][\w]*\.)+(?=[A-Z$])/g, "");
}

/** @param {string} name Of a class or a method. */
function isOfJdk(name) {
  return /^(java|javax|jdk|sun|com\.sun|com\.ibm\.(oti|lang|jvm)|openj9)\./.test(name);
}

/** @param {number} share */
function shareText(share) {
  return `${(share * 100).toFixed(1)}%`;
}

/**
 * @param {number} share
 * @param {number} [unknownShare]
 */
function barOf(share, unknownShare = 0) {
  return make("div", "bar", styled(make("div", ""), {width: shareText(share)}),
              styled(make("div", "unknown"), {width: shareText(unknownShare)}));
}

/**
 * A stack or a path, as the commands print it.
 * @param {TextId[]} lines
 * @param {string} className
 * @param {(line: string) => Node|string} [lineView]
 */
function linesView(lines, className, lineView = (line) => line) {
  return make("ol", `${className} mono`, ...lines.map(textOf).map(
      (line) => make("li", /^(\.\.\.|- |Root: )/.test(line) ? "faint" : "", lineView(line))));
}

/** @param {[string, Node|string][]} facts */
function factsView(facts) {
  return make("dl", "facts", ...facts.flatMap(
      ([label, value]) => [make("dt", "faint", label), make("dd", "", value)]));
}

/**
 * @param {string} key Of the page's address.
 * @param {string} label
 */
function filterBox(key, label) {
  const input = make("input", "");
  input.type = "search";
  input.placeholder = `${label}; * is a wildcard`;
  input.setAttribute("aria-label", label);
  input.addEventListener("input", () => replaceView({[key]: input.value}));
  whenViewChanges([key], () => {
    if (input.value !== viewOf(key)) input.value = viewOf(key);
  });
  return input;
}

/**
 * Tests whether a text has the filter's parts in order, in any letter case.
 * @param {string} filter
 * @returns {(text: string) => boolean}
 */
function matcherOf(filter) {
  const parts = filter.trim().toLowerCase().split("*");
  return (text) => {
    const lower = text.toLowerCase();
    let next = 0;
    return parts.every((part) => {
      const found = lower.indexOf(part, next);
      next = found + part.length;
      return found >= 0;
    });
  };
}

/**
 * Makes the many links of a picture one stop of the Tab key, with the arrow keys between them.
 * @param {HTMLElement} picture
 * @returns {(links: HTMLElement[]) => void} Replaces the links, and keeps the focus among them.
 */
function walkByArrows(picture) {
  /** @type {Record<string, number>} */
  const steps = {ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1};
  picture.addEventListener("keydown", (event) => {
    if (!(event.key in steps) || event.altKey || event.metaKey) return;
    const links = [...picture.querySelectorAll("a")];
    const from = links.findIndex((link) => link === document.activeElement);
    const to = links[(from + steps[event.key] + links.length) % links.length];
    event.preventDefault();
    links[from].tabIndex = -1;
    to.tabIndex = 0;
    to.focus();
  });
  return (children) => {
    const hadFocus = picture.contains(document.activeElement);
    picture.replaceChildren(...children);
    picture.querySelectorAll("a").forEach((link, index) => {
      link.tabIndex = index === 0 ? 0 : -1;
      if (index === 0 && hadFocus) link.focus({preventScroll: true});
    });
  };
}
