/* global page, textOf, make, note, leftOutNote, bytesText, countText, linesView, factsView,
          viewOf, whenViewChanges, goTo, linkTo, tableView, numberColumn */
/* exported addPanels, panelView, objectLink, pathView, holdsView, portraitView */

/** @type {Map<string, (id: string) => Panel|undefined>} */
const panelMakers = new Map();
const portraits = new Map(
    (page.kind === "dump" ? page.portraits.items : []).map((each) => [each.address, each]));

/**
 * Makes the addresses `panel=KIND-ID` known.
 * @param {string} kind
 * @param {(id: string) => Panel|undefined} panelOf
 */
function addPanels(kind, panelOf) {
  panelMakers.set(kind, panelOf);
}

/**
 * Plain text if the page does not have that object.
 * @param {string|null} address
 * @param {string} text
 */
function objectLink(address, text) {
  return portraits.has(address || "") ? linkTo({panel: `object-${address}`}, "", text) : text;
}

/** @param {TextId[]} lines Each step starts with its address. */
function pathView(lines) {
  return linesView(lines, "path", (line) => {
    const step = /^(0x\w+) +(.*)$/s.exec(line);
    if (!step) return line;
    return make("span", "", objectLink(step[1], step[2]), " ", make("span", "faint", step[1]));
  });
}

/** @param {Cut<HeldRow>} holds */
function holdsView(holds) {
  /** @type {Column<HeldRow>[]} */
  const columns = [
    {label: "Class", cell: ([name]) => linkTo({panel: `class-${textOf(name)}`}, "", textOf(name))},
    numberColumn("Objects", (row) => row[1], countText),
    numberColumn("Size", (row) => row[2], bytesText),
  ];
  return [tableView(columns, holds.items),
          holds.left_out === 0 ? "" : note(`and ${countText(holds.left_out)} more classes`)];
}

/** @param {Portrait} portrait */
function membersView({members, address}) {
  if (members === null) return [note("This kind of dump has no field values.")];
  if (members.items.length === 0 && members.left_out === 0) return [note("It has none.")];
  const list = factsView(members.items.map(
      ([name, value, target]) => [textOf(name), objectLink(target, textOf(value))]));
  list.classList.add("mono", "members");
  return [list, leftOutNote(members, "values", `object DUMP ${address}`)];
}

/**
 * @param {string} address
 * @param {boolean} isLargestOfMany
 */
function portraitView(address, isLargestOfMany) {
  const portrait = portraits.get(address);
  if (!portrait) {
    return [note("The page has the details of only the largest objects. For this one, run ",
                 make("code", "", `jddr object DUMP ${address}`), " and ",
                 make("code", "", `jddr path DUMP ${address}`), ".")];
  }
  const about = `${textOf(portrait.name)} at ${address} takes ${bytesText(portrait.bytes)}, ` +
      `and retains ${bytesText(portrait.retained_bytes)}.`;
  return [make("h3", "", isLargestOfMany ? "The largest of them" : "The object"),
          make("p", "", about),
          make("h3", "", "Path from a root"), pathView(portrait.path),
          make("h3", "", "Fields"), ...membersView(portrait),
          make("h3", "", "Retains, by class"), ...holdsView(portrait.holds)];
}

/** The details of whatever was chosen last. */
function panelView() {
  const panel = make("aside", "");
  const close = make("button", "link", "Close");
  const heading = make("h2", "");
  const body = make("div", "");
  /** @type {Element|null} */
  let opener = null;
  heading.tabIndex = -1;
  panel.setAttribute("aria-label", "Details");
  panel.append(make("header", "", heading, close), body);
  close.addEventListener("click", () => goTo({panel: ""}));
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !panel.hidden) goTo({panel: ""});
  });
  addPanels("object", (address) => {
    const portrait = portraits.get(address);
    return {title: portrait ? textOf(portrait.name) : address,
            content: portraitView(address, false)};
  });

  whenViewChanges(["panel"], () => {
    const [, kind, id] = /^(\w+)-(.*)$/s.exec(viewOf("panel")) || [];
    const panelOf = panelMakers.get(kind);
    const hadFocus = panel.contains(document.activeElement);
    if (!hadFocus) opener = document.activeElement;
    panel.hidden = viewOf("panel") === "";
    document.body.classList.toggle("with-panel", !panel.hidden);
    if (panel.hidden) {
      // A picture that was drawn again has lost the link that was followed.
      const back = opener && opener.isConnected && opener !== document.body ? opener :
          document.querySelector(`#${CSS.escape(viewOf("at") || "top")} [tabindex="0"]`);
      if (hadFocus && back instanceof HTMLElement) back.focus({preventScroll: true});
      return;
    }
    const shown = panelOf && panelOf(id) ||
        {title: "Not on this page", content: [note("The page had no room for it.")]};
    heading.textContent = shown.title;
    body.replaceChildren(...shown.content);
    panel.scrollTop = 0;
    heading.focus({preventScroll: true});
  });
  return panel;
}
