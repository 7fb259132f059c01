/* global make, styled, titled, bytesText, shareText */
/* exported treemapView */

const TILE_FIRST_HUE = 215;
const TILE_HUE_STEP = -67;
const TILE_LABEL_HEIGHT = 20;
const TILE_MARGIN = 3;
const TILE_NESTING = 5;

/**
 * Cuts a box into near-squares with areas in proportion to `sizes`. It fills one strip along the
 * shorter side at a time, and adds to the strip for as long as that makes its tiles squarer.
 * @param {number[]} sizes All above zero.
 * @param {Box} box
 * @returns {Box[]}
 */
function squarify(sizes, box) {
  const scale = box.width * box.height / sizes.reduce((sum, size) => sum + size, 0);
  const free = {...box};
  /** @type {Box[]} */
  const boxes = [];
  while (boxes.length < sizes.length) {
    const upright = free.width >= free.height;
    const side = upright ? free.height : free.width;
    /** @param {number[]} areas */
    const depthOf = (areas) => areas.reduce((sum, area) => sum + area, 0) / side;
    /** @param {number[]} areas */
    const worstRatio = (areas) => {
      const square = depthOf(areas) ** 2;
      return Math.max(square / Math.min(...areas), Math.max(...areas) / square);
    };
    const strip = [sizes[boxes.length] * scale];
    for (let next = boxes.length + 1; next < sizes.length; next++) {
      if (worstRatio([...strip, sizes[next] * scale]) > worstRatio(strip)) break;
      strip.push(sizes[next] * scale);
    }
    const depth = depthOf(strip);
    let along = 0;
    for (const area of strip) {
      const length = area / depth;
      boxes.push(upright ? {x: free.x, y: free.y + along, width: depth, height: length}
                         : {x: free.x + along, y: free.y, width: length, height: depth});
      along += length;
    }
    free[upright ? "x" : "y"] += depth;
    free[upright ? "width" : "height"] -= depth;
  }
  return boxes;
}

/**
 * @param {HTMLElement} tile
 * @param {Box} box
 * @param {string} name
 * @param {number} bytes
 */
function placeTile(tile, box, name, bytes) {
  if (box.width > 40 && box.height > 16) tile.append(make("b", "", name));
  if (box.width > 130 && box.height > 16) tile.append(bytesText(bytes));
  tile.setAttribute("aria-label", `${name}, ${bytesText(bytes)}`);
  return styled(tile, {left: `${box.x}px`, top: `${box.y}px`, width: `${box.width}px`,
                       height: `${box.height}px`});
}

/**
 * The dominator tree: a tile's area is what its object keeps alive. A click goes into a tile.
 * @param {TreemapNode[]} nodes
 */
function treemapView(nodes) {
  const crumbs = make("div", "crumbs");
  const canvas = make("div", "treemap");
  let shownPath = [nodes[0]];
  let shownArea = 0;

  /** @param {TreemapNode} node */
  const describe = (node) => `${node.name}${node.address ? " at " + node.address : ""}: ` +
      `${bytesText(node.retained_bytes)} retained, ` +
      shareText(node.retained_bytes / Math.max(nodes[0].retained_bytes, 1));

  /**
   * @param {TreemapNode[]} path
   * @param {Box} box
   * @param {number} hue
   */
  function drawChildren(path, box, hue) {
    const isLarge = box.width * box.height > shownArea / 2;
    const parent = path[path.length - 1];
    const children = parent.children.map((index) => nodes[index]);
    const sizes = children.map((child) => child.retained_bytes);
    const restBytes = sizes.reduce((rest, size) => rest - size, parent.retained_bytes);
    squarify(restBytes > 0 ? [...sizes, restBytes] : sizes, box).forEach((tileBox, index) => {
      if (!(tileBox.width >= 2 && tileBox.height >= 2)) return;
      if (index < children.length) {
        drawTile([...path, children[index]], tileBox, isLarge ? hue + index * TILE_HUE_STEP : hue);
      } else if (isLarge && index > 0) {
        const name = parent.address ? "itself and smaller objects" : "smaller objects";
        canvas.append(placeTile(make("div", "tile rest"), tileBox, name, restBytes));
      }
    });
  }

  /**
   * @param {TreemapNode[]} path
   * @param {Box} box
   * @param {number} hue
   */
  function drawTile(path, box, hue) {
    const node = path[path.length - 1];
    const depth = path.length - shownPath.length - 1;
    const opens = node.children.length > 0;
    const tile = styled(make(opens ? "button" : "div", "tile"), {"--hue": hue, "--depth": depth});
    const shortName = (node.field ? `${node.field}: ` : "") + node.name.replace(/[\w$]+\./g, "");
    canvas.append(placeTile(titled(tile, describe(node)), box, shortName, node.retained_bytes));
    if (!opens) return;
    tile.addEventListener("click", () => show(path));
    const inside = {x: box.x + TILE_MARGIN, y: box.y + TILE_LABEL_HEIGHT,
                    width: box.width - 2 * TILE_MARGIN,
                    height: box.height - TILE_LABEL_HEIGHT - TILE_MARGIN};
    if (depth < TILE_NESTING && inside.width > 30 && inside.height > 18) {
      drawChildren(path, inside, hue);
    }
  }

  /** @param {TreemapNode[]} path */
  function show(path) {
    shownPath = path;
    crumbs.replaceChildren(...path.map((node, index) => {
      if (index === path.length - 1) return make("span", "", describe(node));
      const crumb = make("button", "link", node.name);
      crumb.addEventListener("click", () => show(path.slice(0, index + 1)));
      return crumb;
    }));
    canvas.replaceChildren();
    const whole = {x: 0, y: 0, width: canvas.clientWidth, height: canvas.clientHeight};
    shownArea = whole.width * whole.height;
    drawChildren(path, whole, TILE_FIRST_HUE);
  }

  window.addEventListener("load", () => show(shownPath));
  window.addEventListener("resize", () => show(shownPath));
  return [crumbs, canvas];
}
