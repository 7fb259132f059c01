/* global textOf, make, styled, titled, note, leftOutNote, bytesText, changeText, countText,
          shareText, barOf, whenViewChanges, linkTo, objectLink, pathView, holdsView, tableView,
          pagedView, numberColumn */
/* exported leaksView, growthView, regionsView, nativeView */

const GROWTH_ROWS = 10;
const REGIONS_PER_ROW = 80;
const REGION_HUES = [215, 150, 30, 275, 185, 55, 320, 100];

/** @param {Suspect} suspect */
function suspectView(suspect) {
  const size = `: ${bytesText(suspect.retained_bytes)}, ${shareText(suspect.share)}`;
  const toWhat = suspect.instances > 1 ? "The path to the largest" : "The path";
  return make("div", "suspect",
              make("h3", "", objectLink(suspect.address, textOf(suspect.class)), size),
              barOf(suspect.share), make("p", "", textOf(suspect.summary)),
              make("div", "sides", make("div", "", make("h4", "", toWhat), pathView(suspect.path)),
                   make("div", "", make("h4", "", "Holds"), ...holdsView(suspect.holds))));
}

/** @param {{live_bytes: number, suspects: Cut<Suspect>}} leaks */
function leaksView({live_bytes, suspects}) {
  const live = `${bytesText(live_bytes)} are live.`;
  if (suspects.items.length === 0) return [note(`${live} No object or class holds a large share.`)];
  return [note(live), ...suspects.items.map(suspectView),
          leftOutNote(suspects, "suspects", "leaks")];
}

/** @param {Growth} growth */
function growthView({since, live, before_bytes, after_bytes, classes, holders}) {
  /** @param {number} bytes */
  const moreBytes = (bytes) => changeText(bytes, bytesText);
  /** @type {Column<Growth["classes"]["items"][number]>[]} */
  const classColumns = [
    {label: "Class",
     cell: ([name]) => linkTo({panel: `class-${textOf(name)}`}, "mono", textOf(name))},
    numberColumn("Objects", (row) => row[1], (count) => changeText(count, countText)),
    numberColumn("Growth", (row) => row[2], moreBytes),
    numberColumn("Now", (row) => row[3], bytesText),
  ];
  /** @type {Column<[TextId, number, number]>[]} */
  const holderColumns = [
    {label: "Holder", cell: ([path]) => make("span", "mono", textOf(path))},
    numberColumn("Growth", (row) => row[1], moreBytes),
    numberColumn("Retains now", (row) => row[2], bytesText),
  ];
  const result = make("div", "");
  whenViewChanges(["holders", "grown"], () => result.replaceChildren(
      ...holders === null || holders.items.length === 0 ? [] : [
        ...pagedView("holders", GROWTH_ROWS, holders.items,
                     (some) => tableView(holderColumns, some)),
        leftOutNote(holders, "holders", "diff --retained")],
      ...classes.items.length === 0 ? [note("No class changed.")] :
          pagedView("grown", GROWTH_ROWS, classes.items, (some) => tableView(classColumns, some)),
      leftOutNote(classes, "classes", "diff")));
  return [make("p", "", `${live ? "Live objects" : "All objects, dead ones too,"} went from ` +
                        `${bytesText(before_bytes)} to ${bytesText(after_bytes)} `,
               make("b", "", `(${moreBytes(after_bytes - before_bytes)})`), " since ",
               make("code", "", since), "."), result];
}

/** @param {Regions} regions */
function regionsView({kinds, regions}) {
  /** @param {TextId} kind */
  const hueOf = (kind) => REGION_HUES[kinds.findIndex(([id]) => id === kind) % REGION_HUES.length];
  const legend = make("div", "shares", ...kinds.flatMap(([kind, count, bytes, used, unknown]) => {
    const text = `${bytesText(used)} of ${bytesText(bytes)} in ${countText(count, "region")}`;
    return [make("b", "", textOf(kind)),
            styled(barOf(used / (bytes || 1), unknown / (bytes || 1)), {"--hue": hueOf(kind)}),
            make("span", "faint", unknown ? `${text}; ${bytesText(unknown)} unknown` : text)];
  }));

  // In address order, and as wide as they are large, over as many rows as their number needs.
  const map = make("div", regions.items.length > 4 * REGIONS_PER_ROW ? "regions many" : "regions");
  const bytesPerRow = regions.items.reduce((sum, region) => sum + region[2], 0) /
      Math.ceil(regions.items.length / REGIONS_PER_ROW) || 1;
  for (const [kind, start, bytes, used, unknown] of regions.items) {
    const cell = styled(make("div", unknown ? "region damaged" : "region"), {
      "--hue": hueOf(kind),
      "--used": shareText(used / (bytes || 1)),
      "width": `calc(${99 * bytes / bytesPerRow}% - 2px)`,
    });
    map.append(titled(cell,
                      `${textOf(kind)} at ${start}: ${bytesText(used)} of ${bytesText(bytes)}`));
  }
  return [legend, map, leftOutNote(regions, "regions from the map", "regions")];
}

/** @param {NativeMemory} memory */
function nativeView({writable_bytes, parts, held}) {
  const shares = make("div", "shares", ...parts.flatMap(([label, bytes]) => [
    make("span", "", textOf(label)), barOf((bytes || 0) / (writable_bytes || 1)),
    make("span", "faint", bytes === null ? "not known" : bytesText(bytes)),
  ]));
  /** @type {Column<NativeMemory["held"]["items"][number]>[]} */
  const columns = [
    {label: "Holder", cell: (row) => make("span", "mono", textOf(row[0]))},
    {label: "Kind", cell: (row) => textOf(row[1])},
    numberColumn("Objects", (row) => row[2], countText),
    numberColumn("Size", (row) => row[3], bytesText),
  ];
  return [note(`The process had ${bytesText(writable_bytes)} of writable memory.`), shares,
          ...held.items.length === 0 ? [] : [make("h3", "", "Owned by Java objects"),
                                             tableView(columns, held.items)],
          leftOutNote(held, "holders", "native")];
}
