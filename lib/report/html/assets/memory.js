/* global make, styled, titled, bytesText, countText, shareText, barOf, filterBox */
/* exported leaksView, histogramView, regionsView */

const HISTOGRAM_PAGE_ROWS = 25;
const REGION_HUES = [215, 150, 30, 275, 185, 55, 320, 100];

/** @param {Suspect} suspect */
function suspectView(suspect) {
  const {kind, thread} = suspect.root;
  const root = `root: ${kind.replace("_", " ")}${thread === null ? "" : ` of "${thread}"`}`;
  const path = make("ol", "path mono", make("li", "faint", root));
  for (const step of suspect.path) {
    const field = (step.field || "").replace(/^[^[]/, ".$&");
    path.append(make("li", "", step.class, make("b", "link", field), " ",
                     make("span", "faint", step.address)));
    if (step.folded_steps) {
      path.append(make("li", "faint", `${countText(step.folded_steps, "step")} more of the same`));
    }
  }
  const size = `${bytesText(suspect.retained_bytes)}, ${shareText(suspect.share)}`;
  return make("div", "suspect", make("h3", "", `${suspect.class}: ${size}`), barOf(suspect.share),
              make("p", "", suspect.summary), path);
}

/** @param {Suspect[]} suspects */
function leaksView(suspects) {
  if (suspects.length > 0) return suspects.map(suspectView);
  return [make("p", "faint", "No object or class holds a large share of the heap.")];
}

/**
 * @param {ClassRow[]} classes
 * @param {ClassRow[]|null} liveClasses
 */
function histogramView(classes, liveClasses) {
  const live = new Map((liveClasses || []).map((row) => [row.name, row]));
  /** @param {ClassRow} row */
  const liveOf = (row) => live.get(row.name) || {name: row.name, instances: 0, bytes: 0};
  /** @type {{label: string, of: (row: ClassRow) => number, text: (value: number) => string}[]} */
  const figures = [
    {label: "Instances", of: (row) => row.instances, text: countText},
    {label: "Size", of: (row) => row.bytes, text: bytesText},
    {label: "Live instances", of: (row) => liveOf(row).instances, text: countText},
    {label: "Live size", of: (row) => liveOf(row).bytes, text: bytesText},
    {label: "Retained", of: (row) => liveOf(row).retained_bytes || 0, text: bytesText},
  ];
  if (!liveClasses) figures.splice(2);
  const view = {column: 2, ascending: false, filter: "", rows: HISTOGRAM_PAGE_ROWS};
  const body = make("tbody", "");
  const more = make("button", "link");

  const headings = ["Class", ...figures.map((figure) => figure.label)].map((label, column) => {
    const heading = make("th", "", make("button", "", label));
    heading.addEventListener("click", () => {
      draw({column, ascending: column === view.column ? !view.ascending : column === 0});
    });
    return heading;
  });

  /** @param {Partial<typeof view>} changes */
  function draw(changes) {
    Object.assign(view, changes);
    const figure = figures[view.column - 1];
    const rows = classes.filter((row) => row.name.toLowerCase().includes(view.filter));
    rows.sort((left, right) => (view.ascending ? 1 : -1) *
        (figure ? figure.of(left) - figure.of(right) : left.name < right.name ? -1 : 1));
    body.replaceChildren();
    for (const row of rows.slice(0, view.rows)) {
      const cells = figures.map(({of, text}) => titled(make("td", "", text(of(row))),
                                                       countText(of(row))));
      body.append(make("tr", "", make("td", "mono", row.name), ...cells));
    }
    for (const heading of headings) heading.removeAttribute("aria-sort");
    headings[view.column].setAttribute("aria-sort", view.ascending ? "ascending" : "descending");
    more.textContent = `Show more (${countText(view.rows)} of ${countText(rows.length)} shown)`;
    more.hidden = view.rows >= rows.length;
  }

  more.addEventListener("click", () => draw({rows: view.rows * 4}));
  draw({});
  const table = make("table", "", make("thead", "", make("tr", "", ...headings)), body);
  return [filterBox("Filter classes", (filter) => draw({filter})), make("div", "scrolls", table),
          make("p", "", more)];
}

/** @param {Region[]} regions */
function regionsView(regions) {
  /** @param {Region} region */
  const sizeOf = (region) =>
      region.object_bytes + region.free_bytes + region.overhead_bytes + region.unknown_bytes;
  /**
   * @param {Region[]} some
   * @param {(region: Region) => number} bytesOf
   */
  const total = (some, bytesOf) => some.reduce((sum, region) => sum + bytesOf(region), 0);
  const kinds = [...new Set(regions.map((region) => region.kind))];
  /** @param {string} kind */
  const hueOf = (kind) => REGION_HUES[kinds.indexOf(kind) % REGION_HUES.length];

  const legend = make("div", "kinds");
  for (const kind of kinds) {
    const some = regions.filter((region) => region.kind === kind);
    const size = total(some, sizeOf);
    const used = total(some, (region) => region.object_bytes);
    const unknown = total(some, (region) => region.unknown_bytes);
    const text = `${bytesText(used)} of ${bytesText(size)} in ${countText(some.length, "region")}`;
    legend.append(make("b", "", kind),
                  styled(barOf(used / (size || 1), unknown / (size || 1)), {"--hue": hueOf(kind)}),
                  make("span", "faint", unknown ? `${text}; ${bytesText(unknown)} unknown` : text));
  }

  // In address order, and as wide as they are large, over as many rows as their number needs.
  const map = make("div", "regions");
  const bytesPerRow = total(regions, sizeOf) / Math.ceil(regions.length / 80) || 1;
  for (const region of regions) {
    const cell = styled(make("div", region.unknown_bytes ? "region damaged" : "region"), {
      "--hue": hueOf(region.kind),
      "--used": shareText(region.object_bytes / (sizeOf(region) || 1)),
      "width": `calc(${99 * sizeOf(region) / bytesPerRow}% - 2px)`,
    });
    map.append(titled(cell, `${region.kind}, ${region.start} to ${region.end}: ` +
                            `${bytesText(region.object_bytes)} of ${bytesText(sizeOf(region))}`));
  }
  return [legend, map];
}
