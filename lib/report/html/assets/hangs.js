/* global textOf, make, styled, titled, leftOutNote, shortName, linesView, linkTo, addPanels,
          stateBadge, stackView */
/* exported hangsView */

// The parties stand in a column, which fits any screen, and the arrows run beside them.
const PARTY_PIXELS = 50;
const PARTY_GAP_PIXELS = 26;
const LANE_PIXELS = 14;

/**
 * @param {string} tag
 * @param {Record<string, string|number>} attributes
 */
function drawn(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  return element;
}

/**
 * One to the next party goes straight down. Any other has a lane of its own on the left.
 * @param {Hang["arrows"]} arrows
 * @param {number} partyCount
 */
function arrowsView(arrows, partyCount) {
  const step = PARTY_PIXELS + PARTY_GAP_PIXELS;
  const far = arrows.filter(({from, to}) => to !== from + 1)
      .sort((left, right) => Math.abs(left.from - left.to) - Math.abs(right.from - right.to));
  const margin = far.length === 0 ? 0 : (Math.min(far.length, 5) + 1) * LANE_PIXELS;
  const picture = drawn("svg", {"width": margin + 40, "height": partyCount * step,
                                "aria-hidden": "true"});
  for (const arrow of arrows) {
    const from = arrow.from * step;
    const to = arrow.to * step;
    const lane = margin - (far.indexOf(arrow) % 5 + 2) * LANE_PIXELS + 2;
    const [line, head] = far.includes(arrow) ?
        [`M${margin} ${from + 36} H${lane} V${to + 14} H${margin - 8}`,
         `M${margin} ${to + 14} l-9 -5 v10 z`] :
        [`M${margin + 24} ${from + PARTY_PIXELS} V${to - 8}`, `M${margin + 24} ${to} l-5 -9 h10 z`];
    picture.append(drawn("path", {d: line, class: "arrow"}), drawn("path", {d: head}));
  }
  return {picture, margin};
}

/**
 * @param {Hang} hang
 * @param {number} id
 */
function waitGraphView({parties, arrows}, id) {
  const {picture, margin} = arrowsView(arrows, parties.length);
  const rows = parties.map(({label, place, lines}, index) => {
    const waits = arrows.filter(({from}) => from === index).map(({to, awaited}) =>
        textOf(parties[to].label) + (textOf(awaited) ? ` (${shortName(textOf(awaited))})` : ""));
    const content = [make("b", "", textOf(label)), make("span", "mono", shortName(textOf(place)))];
    const box = lines === null ? make("div", "party", ...content) :
        linkTo({panel: `waiter-${id}.${index}`}, "party", ...content);
    const caption = waits.length === 0 ? "" : `waits for ${waits.join(", ")}`;
    return make("li", "", titled(box, `${textOf(label)} ${textOf(place)}`),
                titled(make("span", "waits faint", caption), caption));
  });
  return styled(make("div", "wait-graph", picture, make("ol", "", ...rows)), {
    "--margin": `${margin}px`, "--party": `${PARTY_PIXELS}px`, "--gap": `${PARTY_GAP_PIXELS}px`,
  });
}

/** @param {Cut<Hang>} hangs */
function hangsView(hangs) {
  if (hangs.items.length === 0) return [];
  addPanels("waiter", (id) => {
    const [hang, index] = id.split(".").map(Number);
    const party = hangs.items[hang] && hangs.items[hang].parties[index];
    return party && {
      title: textOf(party.label),
      content: [make("p", "", stateBadge(party.state)), stackView(party.lines || [])]};
  });
  return [...hangs.items.map((hang, id) => make(
      "div", "hang",
      make("h3", "", textOf(hang.summary), " ",
           make("span", "state", hang.proved ? "proved" : "likely")),
      make("div", "sides", hang.parties.length > 0 ? waitGraphView(hang, id) : "",
           make("div", "", linesView(hang.evidence, "path"),
                make("p", "advice", textOf(hang.advice)))))),
          leftOutNote(hangs, "hangs", "hangs")];
}
