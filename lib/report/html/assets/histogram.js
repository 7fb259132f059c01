/* global textOf, make, note, leftOutNote, bytesText, countText, factsView, filterBox, matcherOf,
          viewOf, whenViewChanges, goTo, linkTo, addPanels, portraitView, tableView, pagedView,
          numberColumn */
/* exported histogramView */

const HISTOGRAM_ROWS = 25;
/** @type {Record<Grouping, string>} */
const GROUPINGS = {class: "Class", package: "Package", loader: "Loader"};

/**
 * Links of which one is chosen. The first is the default.
 * @param {string} key Of the page's address.
 * @param {Record<string, string>} labels By value.
 */
function choiceView(key, labels) {
  const values = Object.keys(labels);
  const links = values.map((value, index) => linkTo(
      {at: "classes", [key]: index === 0 ? "" : value}, "", labels[value]));
  whenViewChanges([key], () => links.forEach((link, index) => link.setAttribute(
      "aria-current", String(index === Math.max(values.indexOf(viewOf(key)), 0)))));
  return make("span", "choice", ...links);
}

/**
 * @param {GroupRow} row
 * @param {boolean} hasLive
 * @returns {Panel}
 */
function groupPanel([name, instances, bytes, live, liveBytes, retained, largest], hasLive) {
  /** @type {[string, string][]} */
  const facts = [["With dead ones", `${bytesText(bytes)} in ${countText(instances, "object")}`]];
  if (hasLive) {
    facts.unshift(["Live", `${bytesText(liveBytes)} in ${countText(live, "object")}`],
                  ["Retain", bytesText(retained)]);
  }
  const none = note(hasLive ? "None of them is live." : "The dump does not show which are live.");
  return {title: textOf(name),
          content: [factsView(facts), ...largest === null ? [none] : portraitView(largest, true)]};
}

/**
 * @param {Grouping} by
 * @param {boolean} live
 * @returns {Column<GroupRow>[]}
 */
function histogramColumns(by, live) {
  return [
    {label: GROUPINGS[by],
     cell: ([name]) => linkTo({panel: `${by}-${textOf(name)}`}, "mono", textOf(name))},
    numberColumn("Objects", (row) => row[live ? 3 : 1], countText),
    numberColumn("Size", (row) => row[live ? 4 : 2], bytesText),
    ...live ? [numberColumn("Retained", (/** @type {GroupRow} */ row) => row[5], bytesText)] : [],
  ];
}

/** @param {HeapGroups} groups */
function histogramView(groups) {
  const result = make("div", "");

  function draw() {
    const by = /** @type {Grouping} */ (
      Object.keys(GROUPINGS).find((each) => each === viewOf("by")) || "class");
    const live = groups.has_live && viewOf("count") !== "all";
    const columns = histogramColumns(by, live);
    const sorted = columns.find(({label}) => label === viewOf("sort")) || columns[2];
    const ascending = (viewOf("order") === "reversed") === Boolean(sorted.number);
    const matches = matcherOf(viewOf("class"));
    const rows = groups[by].items.filter((row) => row[live ? 3 : 1] > 0 && matches(textOf(row[0])));
    rows.sort((left, right) => (ascending ? 1 : -1) * (sorted.number ?
        sorted.number(left) - sorted.number(right) : textOf(left[0]) < textOf(right[0]) ? -1 : 1));
    /** @param {Column<GroupRow>} column */
    const headingOf = (column) => {
      const heading = make("th", "", make("button", "", column.label));
      const order = ascending ? "ascending" : "descending";
      if (column === sorted) heading.setAttribute("aria-sort", order);
      heading.addEventListener("click", () => {
        goTo({sort: column.label, order: column === sorted && !viewOf("order") ? "reversed" : ""});
        /** @type {HTMLElement} */ (result.querySelector("[aria-sort] button")).focus();
      });
      return heading;
    };
    const none = make("p", "no-match", `No ${by}${live ? " with live objects" : ""} matches ` +
                                       `"${viewOf("class")}".`);
    result.replaceChildren(
        note(live ? "Only live objects: those that a root still leads to." :
                    "Dead objects that were not yet collected are included."),
        ...rows.length === 0 ? [none] : pagedView("rows", HISTOGRAM_ROWS, rows,
                                                  (some) => tableView(columns, some, headingOf)),
        leftOutNote(groups[by], "of the smallest", `histo DUMP --group-by ${by}`));
  }

  for (const by of /** @type {Grouping[]} */ (Object.keys(GROUPINGS))) {
    addPanels(by, (name) => {
      const row = groups[by].items.find((each) => textOf(each[0]) === name);
      return row && groupPanel(row, groups.has_live);
    });
  }
  whenViewChanges(["by", "count", "class", "sort", "order", "rows"], draw);
  const counts = groups.has_live ? choiceView("count", {live: "Live", all: "All"}) : "";
  return [make("div", "controls", filterBox("class", "Filter by name"),
               choiceView("by", GROUPINGS), counts), result];
}
