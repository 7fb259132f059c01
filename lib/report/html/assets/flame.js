/* global textOf, make, styled, titled, countText, shortName, walkByArrows, viewOf,
          whenViewChanges, linkTo, isOfJdk */
/* exported flameView */

const FLAME_ROW_PIXELS = 19;
const FLAME_MOST_ROWS = 40;
const FLAME_SMALLEST_SHARE = 0.004;

/**
 * Merges the stacks from their outermost frames in.
 * @param {StackGroup[]} groups
 * @returns {FlameNode[]} By id; the first is the root.
 */
function mergeStacks(groups) {
  /** @type {FlameNode[]} */
  const nodes = [{id: 0, name: "In Java code", count: 0, parent: null, children: new Map()}];
  /** @type {Map<TextId, string>} */
  const methods = new Map();
  for (const {lines, count} of groups.filter((group) => group.lines.length > 0)) {
    let node = nodes[0];
    node.count += count;
    for (const id of [...lines].reverse()) {
      if (!methods.has(id)) methods.set(id, (/^at ([^(]*)/.exec(textOf(id)) || ["", ""])[1]);
      const name = methods.get(id);
      if (!name) continue;
      let child = node.children.get(name);
      if (!child) {
        child = {id: nodes.length, name, count: 0, parent: node, children: new Map()};
        nodes.push(child);
        node.children.set(name, child);
      }
      node = child;
      node.count += count;
    }
  }
  return nodes;
}

/**
 * The node, then below it what it calls, as wide as the share of its threads that are there.
 * @param {FlameNode} top
 */
function layOutFlame(top) {
  /** @type {HTMLElement[]} */
  const frames = [];
  let rows = 0;
  let isCut = false;
  /**
   * @param {FlameNode} node
   * @param {number} start In threads.
   * @param {number} row
   */
  function add(node, start, row) {
    const share = node.count / top.count;
    if (row === FLAME_MOST_ROWS || share < FLAME_SMALLEST_SHARE) {
      isCut = true;
      return;
    }
    rows = Math.max(rows, row + 1);
    const target = node === top && node.parent ? node.parent : node;
    const isOwn = node.parent !== null && !isOfJdk(node.name);
    const frame = linkTo({at: "threads", flame: target.id || ""}, "tile", shortName(node.name));
    frames.push(styled(titled(frame, `${node.name}: ${countText(node.count, "thread")}`), {
      "--hue": isOwn ? 30 : 215, "--depth": row % 2,
      "left": `${100 * start / top.count}%`, "width": `${100 * share}%`,
      "top": `${row * FLAME_ROW_PIXELS}px`, "height": `${FLAME_ROW_PIXELS}px`,
    }));
    for (const child of [...node.children.values()].sort((a, b) => b.count - a.count)) {
      add(child, start, row + 1);
      start += child.count;
    }
  }
  if (top.count > 0) add(top, 0, 0);
  return {frames, rows, isCut};
}

/** All threads as one picture. A click goes into a frame, and on the first, back out. */
function flameView() {
  const picture = make("div", "flame");
  const caption = make("p", "faint");
  const showFrames = walkByArrows(picture);
  let nodes = mergeStacks([]);

  function draw() {
    const {frames, rows, isCut} = layOutFlame(nodes[Number(viewOf("flame"))] || nodes[0]);
    showFrames(frames);
    styled(picture, {height: `${rows * FLAME_ROW_PIXELS}px`});
    caption.textContent = isCut ? "Go into a frame to see the deeper and the narrower ones." : "";
  }

  whenViewChanges(["flame"], draw);
  return {
    elements: [picture, caption],
    /** @param {StackGroup[]} groups */
    show(groups) {
      nodes = mergeStacks(groups);
      draw();
    },
  };
}
