/* global make, countText, viewOf, goTo */
/* exported numberColumn, tableView, pagedView */

/**
 * @template Row
 * @param {string} label
 * @param {(row: Row) => number} number
 * @param {(value: number) => string} text
 * @returns {Column<Row>}
 */
function numberColumn(label, number, text) {
  return {label, number, cell: (row) => text(number(row))};
}

/**
 * On a narrow screen the first cell has a line to itself, and the others say what they are.
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 * @param {(column: Column<Row>) => HTMLTableCellElement} [headingOf]
 */
function tableView(columns, rows, headingOf = (column) => make("th", "", column.label)) {
  /**
   * @param {Column<Row>} column
   * @param {HTMLTableCellElement} cell
   */
  const marked = (column, cell) => {
    cell.dataset.label = column.label;
    if (column.number) cell.classList.add("number");
    return cell;
  };
  const body = make("tbody", "");
  for (const row of rows) {
    body.append(make("tr", "", ...columns.map(
        (column) => marked(column, make("td", "", column.cell(row))))));
  }
  const headings = columns.map((column) => marked(column, headingOf(column)));
  return make("table", "", make("thead", "", make("tr", "", ...headings)), body);
}

/**
 * The first rows, and a button for more.
 * @template Row
 * @param {string} key Of the page's address, which has the number that is shown.
 * @param {number} fewest
 * @param {Row[]} rows
 * @param {(some: Row[]) => Node} view
 */
function pagedView(key, fewest, rows, view) {
  const count = Number(viewOf(key)) || fewest;
  if (count >= rows.length) return [view(rows)];
  const more = make("button", "link more",
                    `Show more (${countText(count)} of ${countText(rows.length)} shown)`);
  more.addEventListener("click", () => {
    const section = /** @type {HTMLElement} */ (more.closest("section"));
    goTo({[key]: count * 4});
    // The button is gone, so the focus goes to the first of the new rows.
    const next = section.querySelectorAll("tbody tr, .stacks li")[count];
    const link = next && next.querySelector("a");
    if (link) link.focus();
  });
  return [view(rows.slice(0, count)), make("p", "", more)];
}
