/* global textOf, make, styled, titled, placed, note, leftOutNote, bytesText, shareText, shortName,
          factsView, walkByArrows, viewOf, whenViewChanges, linkTo, addPanels, portraitView */
/* exported treemapView */

const TILE_FIRST_HUE = 215;
const TILE_HUE_STEP = -67;
const TILE_LABEL_HEIGHT = 20;
const TILE_MARGIN = 3;
const TILE_NESTING = 5;
const TILE_SMALLEST_SIDE = 3;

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

/** @param {TileRow[]} rows */
function tileTreeOf(rows) {
  const tiles = rows.map(([name, field, bytes, parent, address, shared], id) => ({
    id, name: textOf(name), field: textOf(field), bytes, parent, address, shared,
    children: /** @type {number[]} */ ([]),
  }));
  for (const tile of tiles.slice(1)) tiles[tile.parent].children.push(tile.id);
  return tiles;
}

/** @typedef {ReturnType<typeof tileTreeOf>[number]} Tile */

/** @param {Tile} tile */
function stepText(tile) {
  return (tile.field ? `${tile.field}: ` : "") + shortName(tile.name);
}

/**
 * A click opens a tile's panel, and goes into it if there is anything to see inside.
 * @param {Tile} tile
 * @returns {View}
 */
function viewOfTile(tile) {
  return {at: "treemap", map: (tile.children.length > 0 ? tile.id : tile.parent) || "",
          panel: `tile-${tile.id}`};
}

/**
 * @param {Tile[]} tiles
 * @param {Tile} top
 * @param {Box} whole
 */
function layOutTiles(tiles, top, whole) {
  /** @type {HTMLElement[]} */
  const elements = [];
  /**
   * @param {HTMLElement} element
   * @param {Box} box
   * @param {string} name
   * @param {number} bytes
   */
  function add(element, box, name, bytes) {
    if (box.width > 40 && box.height > 16) element.append(make("b", "", name));
    if (box.width > 130 && box.height > 16) element.append(bytesText(bytes));
    const share = shareText(bytes / Math.max(tiles[0].bytes, 1));
    elements.push(placed(titled(element, `${name}: ${bytesText(bytes)}, ${share}`), box, whole));
  }
  /**
   * @param {Tile} parent
   * @param {Box} box
   * @param {number} hue
   * @param {number} depth
   */
  function addChildren(parent, box, hue, depth) {
    const isLarge = box.width * box.height > whole.width * whole.height / 2;
    const children = parent.children.map((id) => tiles[id]);
    const sizes = children.map((child) => child.bytes);
    const restBytes = sizes.reduce((rest, size) => rest - size, parent.bytes);
    squarify(restBytes > 0 ? [...sizes, restBytes] : sizes, box).forEach((own, index) => {
      if (!(Math.min(own.width, own.height) >= TILE_SMALLEST_SIDE)) return;
      const tile = children[index];
      if (!tile) {
        const name = parent.id === 0 ? "smaller objects" : "itself and smaller objects";
        if (depth === 0) add(linkTo(viewOfTile(parent), "tile rest"), own, name, restBytes);
        return;
      }
      const ownHue = isLarge ? hue + index * TILE_HUE_STEP : hue;
      add(styled(linkTo(viewOfTile(tile), "tile"), {"--hue": ownHue, "--depth": depth}), own,
          stepText(tile), tile.bytes);
      const inside = {x: own.x + TILE_MARGIN, y: own.y + TILE_LABEL_HEIGHT,
                      width: own.width - 2 * TILE_MARGIN,
                      height: own.height - TILE_LABEL_HEIGHT - TILE_MARGIN};
      if (depth < TILE_NESTING && inside.width > 30 && inside.height > 18) {
        addChildren(tile, inside, ownHue, depth + 1);
      }
    });
  }
  addChildren(top, whole, TILE_FIRST_HUE, 0);
  return elements;
}

/**
 * @param {Tile[]} tiles
 * @param {Tile} tile
 * @returns {Panel}
 */
function tilePanel(tiles, tile) {
  const shownChildren = 12;
  const share = shareText(tile.bytes / Math.max(tiles[0].bytes, 1));
  /** @type {[string, Node|string][]} */
  const facts = [["Retains", `${bytesText(tile.bytes)}, ${share} of the live heap`]];
  if (tile.parent !== 0) {
    const parent = tiles[tile.parent];
    facts.push(["Held by", make("span", "", linkTo(viewOfTile(parent), "", parent.name),
                                tile.field ? `, in ${tile.field}` : "")]);
  }
  const children = tile.children.slice(0, shownChildren).map((id) => tiles[id]).map((child) => make(
      "li", "", linkTo(viewOfTile(child), "", stepText(child)), ` ${bytesText(child.bytes)}`));
  return {title: tile.name, content: [
    factsView(facts),
    ...children.length === 0 ? [] : [make("h3", "", "Largest parts"), make("ol", "", ...children)],
    ...tile.address === null ? [] : portraitView(tile.address, tile.shared),
  ]};
}

/**
 * The dominator tree: a tile's area is what its object keeps alive.
 * @param {Cut<TileRow>} rows
 */
function treemapView(rows) {
  const tiles = tileTreeOf(rows.items);
  const crumbs = make("div", "crumbs");
  const picture = make("div", "treemap");
  const showTiles = walkByArrows(picture);
  let drawnWidth = 0;

  function draw() {
    const top = tiles[Number(viewOf("map"))] || tiles[0];
    const path = [top];
    while (path[0].id !== 0) path.unshift(tiles[path[0].parent]);
    const hadFocus = crumbs.contains(document.activeElement);
    crumbs.replaceChildren(...path.map((tile) => tile === top ?
        make("b", "", `${stepText(tile)}, ${bytesText(tile.bytes)}`) :
        linkTo({at: "treemap", map: tile.id || "", panel: ""}, "", stepText(tile))));
    drawnWidth = picture.clientWidth;
    showTiles(layOutTiles(tiles, top, {x: 0, y: 0, width: drawnWidth,
                                       height: picture.clientHeight}));
    const first = picture.querySelector("a");
    if (hadFocus && first) first.focus({preventScroll: true});
  }

  addPanels("tile", (id) => tiles[Number(id)] && tilePanel(tiles, tiles[Number(id)]));
  whenViewChanges(["map"], draw);
  new ResizeObserver(() => picture.clientWidth !== drawnWidth && draw()).observe(picture);
  return [note("A tile's area is what its object keeps alive. Arrow keys move between tiles."),
          crumbs, picture, leftOutNote(rows, "of the smallest tiles", "dominators")];
}
