/* global textOf, make, note, leftOutNote, countText, linesView, filterBox, matcherOf, viewOf,
          whenViewChanges, linkTo, addPanels, verdictFacts */
/* exported fleetView */

const FLEET_DUMPS_SHOWN = 5;

/**
 * @param {FleetPage["groups"]["items"][number]} group
 * @param {number} id
 */
function signatureView({signature, incidents, troubled, dumps}, id) {
  const matches = matcherOf(viewOf("dump"));
  const count = dumps.items.length + dumps.left_out;
  const rows = dumps.items.flatMap(({path, verdict}, index) =>
      [textOf(signature), path, verdict].some(matches) ? [{path, verdict, index}] : []);
  if (rows.length === 0) return [];
  const shown = viewOf("all") === String(id) ? rows : rows.slice(0, FLEET_DUMPS_SHOWN);
  const {lines} = dumps.items[0];
  const section = make(
      "section", `toned ${troubled ? "bad" : "doubt"}`, make("h2", "mono", textOf(signature)),
      note(countText(count, "dump") +
           (incidents === count ? "" : ` of ${countText(incidents, "incident")}`)),
      make("ol", "stacks", ...shown.map(({path, verdict, index}) => make(
          "li", "", linkTo({panel: `dump-${id}.${index}`}, "mono", path), " ", verdict))),
      shown.length === rows.length ? "" :
          make("p", "", linkTo({all: id}, "more", `Show all ${countText(rows.length)}`)),
      leftOutNote(dumps, "dumps", "triage"), lines.length > 0 ? linesView(lines, "stack") : "");
  return [section];
}

/** @param {FleetPage} fleet */
function fleetView({groups, total}) {
  addPanels("dump", (id) => {
    const [group, index] = id.split(".").map(Number);
    const dump = groups.items[group] && groups.items[group].dumps.items[index];
    return dump && {title: dump.path, content: [
      make("p", "", dump.verdict), verdictFacts(dump),
      dump.lines.length > 0 ? linesView(dump.lines, "stack") : ""]};
  });
  const list = make("div", "");
  whenViewChanges(["dump", "all"], () => {
    const sections = groups.items.flatMap(signatureView);
    const none = make("p", "no-match", `No dump matches "${viewOf("dump")}".`);
    list.replaceChildren(...sections.length > 0 ? sections : [none]);
  });
  const signatures = countText(groups.items.length + groups.left_out, "signature");
  return [make("section", "", make("h1", "", `${countText(total, "dump")} with ${signatures}`),
               make("div", "controls", filterBox("dump", "Filter by signature, file or verdict"))),
          list, leftOutNote(groups, "signatures", "triage")];
}
