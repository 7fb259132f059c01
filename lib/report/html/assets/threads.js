/* global textOf, make, note, leftOutNote, countText, shortName, linesView, filterBox, matcherOf,
          viewOf, whenViewChanges, linkTo, addPanels, tableView, pagedView, flameView,
          isOfJdk */
/* exported stateBadge, stackView, threadsView, eventsView */

const GROUP_NAMES_SHOWN = 3;
const GROUP_NAMES_IN_PANEL = 200;
const GROUPS_SHOWN = 25;
const GROUPS_PRINTED = 200;
const EVENTS_SHOWN = 10;

/** @param {string|null} state */
function stateBadge(state) {
  return make("span", `state ${state || ""}`, state || "unknown");
}

/** @param {TextId[]} lines */
function stackView(lines) {
  return lines.length === 0 ? note("No Java frames.") : linesView(lines, "stack");
}

/**
 * @param {StackGroup} group
 * @param {number} most
 */
function namesText({names, count}, most) {
  const shown = names.items.slice(0, most).map(textOf);
  return shown.join(", ") +
      (count > shown.length ? ` and ${countText(count - shown.length, "other")}` : "");
}

/**
 * @param {StackGroup} group
 * @param {number} id
 */
function stackGroupRow(group, id) {
  const frames = group.lines.map(textOf).filter((line) => line.startsWith("at "));
  const place = frames.find((line) => !isOfJdk(line.slice(3))) || frames[0];
  return make("li", "", stateBadge(group.state),
              linkTo({panel: `stack-${id}`}, "", namesText(group, GROUP_NAMES_SHOWN) || "no name"),
              place ? make("span", "faint", " " + shortName(place)) : "");
}

/** @param {{total: number, groups: Cut<StackGroup>}} threads */
function threadsView({total, groups}) {
  const flame = flameView();
  const list = make("div", "screen-only");
  const printed = make("div", "print-only");
  let chosen = groups.items;
  const ids = new Map(groups.items.map((group, id) => [group, id]));

  whenViewChanges(["thread"], () => {
    const matches = matcherOf(viewOf("thread"));
    /** @type {Map<TextId, boolean>} */
    const known = new Map();
    /** @param {TextId} id */
    const isMatch = (id) => {
      if (!known.has(id)) known.set(id, matches(textOf(id)));
      return known.get(id);
    };
    chosen = groups.items.filter(({state, names, lines}) =>
        matches(state || "") || names.items.some(isMatch) || lines.some(isMatch));
    flame.show(chosen);
  });
  whenViewChanges(["thread", "stacks"], () => list.replaceChildren(...chosen.length === 0 ?
      [make("p", "no-match", `No thread matches "${viewOf("thread")}".`)] :
      pagedView("stacks", GROUPS_SHOWN, chosen, (some) => make(
          "ol", "stacks", ...some.map((group) => stackGroupRow(group, ids.get(group) || 0))))));
  // Thousands of stacks would slow the page, so they are made only for paper.
  window.addEventListener("beforeprint", () => printed.replaceChildren(
      ...chosen.slice(0, GROUPS_PRINTED).flatMap((group) => [
        make("h3", "", stateBadge(group.state), namesText(group, GROUP_NAMES_SHOWN)),
        stackView(group.lines)]),
      leftOutNote({left_out: Math.max(chosen.length - GROUPS_PRINTED, 0)}, "stacks", "threads")));
  addPanels("stack", (id) => {
    const group = groups.items[Number(id)];
    return group && {
      title: group.count === 1 ? namesText(group, 1) : countText(group.count, "thread"),
      content: [make("p", "", stateBadge(group.state)), stackView(group.lines),
                group.count === 1 ? "" : note(namesText(group, GROUP_NAMES_IN_PANEL))]};
  });

  const kept = groups.items.reduce((sum, {count}) => sum + count, 0);
  const stackCount = countText(groups.items.length + groups.left_out, "different stack");
  return [note(`${countText(total, "thread")} with ${stackCount}.`),
          make("div", "controls", filterBox("thread", "Filter by name, state or frame")),
          ...flame.elements, list, printed,
          leftOutNote({left_out: total - kept}, "threads", "threads --group")];
}

/** @param {Cut<EventRow>} events */
function eventsView(events) {
  if (events.items.length === 0) return [note("The VM had logged none.")];
  /** @type {Column<EventRow>[]} */
  const columns = [
    {label: "Event", cell: (row) => make("span", "mono lines", textOf(row[3]).trim())},
    {label: "Log", cell: (row) => textOf(row[1])},
    {label: "Thread", cell: (row) => textOf(row[2])},
    {label: "Seconds", cell: (row) => row[0].toFixed(3), number: (row) => row[0]},
  ];
  const result = make("div", "");
  whenViewChanges(["events"], () => result.replaceChildren(
      ...pagedView("events", EVENTS_SHOWN, events.items, (some) => tableView(columns, some))));
  return [note("The newest first; ", make("code", "", "jddr events"), " has all."), result];
}
