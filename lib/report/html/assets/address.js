/* global make */
/* exported viewOf, whenViewChanges, showView, goTo, replaceView, linkTo */

// All that a reader chooses is in the address after #, so Back works and a link can be sent.

/** @type {(() => void)[]} */
const viewWatchers = [];

/** @param {string} key */
function viewOf(key) {
  return new URLSearchParams(location.hash.slice(1)).get(key) || "";
}

/**
 * @param {string} hash
 * @param {View} changes
 */
function hashWith(hash, changes) {
  const view = new URLSearchParams(hash.slice(1));
  for (const [key, value] of Object.entries(changes)) {
    if (value === "") view.delete(key);
    else view.set(key, String(value));
  }
  return "#" + view.toString();
}

/**
 * Calls `draw` when the page is first shown, and then whenever one of the keys changes.
 * @param {string[]} keys
 * @param {() => void} draw
 */
function whenViewChanges(keys, draw) {
  /** @type {string|null} */
  let drawn = null;
  viewWatchers.push(() => {
    const values = JSON.stringify(keys.map(viewOf));
    if (values === drawn) return;
    drawn = values;
    draw();
  });
}

function showView() {
  for (const watcher of viewWatchers) watcher();
}

/** @param {View} changes */
function goTo(changes) {
  const hash = hashWith(location.hash, changes);
  if (hash !== (location.hash || "#")) history.pushState(null, "", hash);
  showView();
}

/**
 * For typing, which must not leave a step of history for each letter.
 * @param {View} changes
 */
function replaceView(changes) {
  history.replaceState(null, "", hashWith(location.hash, changes));
  showView();
}

/**
 * A click keeps the rest of the view. A copied link has only `changes`.
 * @param {View} changes
 * @param {string} className
 * @param {...(Node|string)} children
 */
function linkTo(changes, className, ...children) {
  const link = make("a", className, ...children);
  link.href = hashWith("", changes);
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    goTo(changes);
  });
  return link;
}
