/* exported make, styled, titled, bytesText, countText, shareText, barOf, filterBox */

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
 * @param {string} label
 * @param {(lowerCaseText: string) => void} onChange
 */
function filterBox(label, onChange) {
  const input = make("input", "");
  input.type = "search";
  input.placeholder = label;
  input.setAttribute("aria-label", label);
  input.addEventListener("input", () => onChange(input.value.trim().toLowerCase()));
  return input;
}
