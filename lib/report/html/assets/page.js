/* global page, textOf, make, note, leftOutNote, countText, linesView, factsView, viewOf,
          whenViewChanges, showView, linkTo, panelView, fleetView, hangsView, growthView,
          leaksView, treemapView, histogramView, regionsView, nativeView, threadsView, eventsView */
/* exported verdictFacts */

/** The sections that come first. The others keep their order. */
const LEADING_SECTIONS = {
  crash: ["guilty", "events", "hangs"],
  hang: ["hangs", "threads"],
  full_heap: ["leaks", "growth", "treemap", "guilty"],
  none: [],
};

/** @param {Verdict} verdict */
function verdictFacts({facts, next}) {
  return factsView([...facts, ...next.map(
      (command) => /** @type {[string, Node]} */ (["Next", make("code", "", command)]))]);
}

/** @param {DumpPage} data */
function verdictView(data) {
  const tone = data.topic !== "none" ? "bad" : data.complete ? "good" : "doubt";
  const section = make("section", `toned ${tone}`, make("h1", "", data.verdict));
  const suspect = data.leaks.answer && data.leaks.answer.suspects.items[0];
  if (suspect && data.topic !== "crash" && data.topic !== "hang") {
    section.append(make("p", "", linkTo({at: "leaks"}, "", textOf(suspect.summary))));
  }
  if (!data.complete) {
    section.append(make("p", "", "This report is partial: ",
                        linkTo({at: "diagnostics"}, "", "what it lacks"), "."));
  }
  section.append(verdictFacts(data),
                 note(data.redacted ? "Written with --redact." :
                      "The page may hold the program's data; report --redact leaves that out."));
  return Object.assign(section, {id: "verdict"});
}

/** @param {DumpPage} data */
function guiltyView({guilty, machine}) {
  const state = make("details", "", make("summary", "", "Registers, instructions and stack words"),
                     linesView(machine, "stack lines"));
  window.addEventListener("beforeprint", () => { state.open = true; });
  return [...guilty.length > 0 ? [linesView(guilty, "stack")] : [],
          ...machine.length > 0 ? [state] : []];
}

/**
 * @param {DumpPage["diagnostics"]} diagnostics
 * @param {Map<string, string[]>} lacking The titles of the missing sections, by the reason.
 */
function diagnosticsView(diagnostics, lacking) {
  const reasons = [...lacking].map(([reason, titles]) => make(
      "li", "", make("b", "", `${titles.join(", ")}: `), reason));
  const others = diagnostics.items
      .filter(({text}) => ![...lacking.keys()].some((reason) => textOf(text).endsWith(reason)))
      .map(({text, count, partial}) => make(
          "li", partial ? "" : "faint", textOf(text),
          count > 1 ? ` (and ${countText(count - 1)} more like it)` : ""));
  if (reasons.length + others.length === 0) return [];
  return [make("ul", "", ...reasons, ...others), leftOutNote(diagnostics, "kinds", "report")];
}

/** @param {DumpPage} data */
function sectionsOf(data) {
  /** @type {{id: string, title: string, content: (Node|string)[]}[]} */
  const sections = [];
  /** @type {Map<string, string[]>} */
  const lacking = new Map();
  /**
   * @param {string} id
   * @param {string} title
   * @param {(Node|string)[]} content The section is left out if there is none.
   */
  const add = (id, title, content) => content.length > 0 && sections.push({id, title, content});
  /**
   * @template Answer
   * @param {string} id
   * @param {string} title
   * @param {Part<Answer>} part
   * @param {(answer: Answer) => (Node|string)[]} view
   */
  const addPart = (id, title, part, view) => part.error === null ?
      add(id, title, view(part.answer)) :
      lacking.set(part.error, [...lacking.get(part.error) || [], title]);

  add("guilty", data.topic === "crash" ? "Crash" : "Guilty thread", guiltyView(data));
  add("hangs", "Hangs", hangsView(data.hangs));
  add("growth", "Growth", data.growth ? growthView(data.growth) : []);
  addPart("leaks", "Leak suspects", data.leaks, leaksView);
  addPart("treemap", "Dominators", data.treemap, treemapView);
  addPart("classes", "Classes", data.groups, histogramView);
  addPart("threads", "Threads", data.threads, threadsView);
  addPart("native", "Off the heap", data.native, nativeView);
  addPart("regions", "Regions", data.regions, regionsView);
  addPart("events", "Last events", data.events, eventsView);
  add("diagnostics", "Not shown", diagnosticsView(data.diagnostics, lacking));
  /** @type {string[]} */
  const leading = LEADING_SECTIONS[data.topic];
  return [...leading.flatMap((id) => sections.filter((each) => each.id === id)),
          ...sections.filter(({id}) => !leading.includes(id))];
}

/** @param {boolean} isAsked If not, a section that is in sight stays where it is. */
function showSection(isAsked) {
  const section = document.getElementById(viewOf("at"));
  if (!section) return;
  const {top, bottom} = section.getBoundingClientRect();
  if (isAsked || top > innerHeight || bottom < 0) section.scrollIntoView();
  if (isAsked) section.focus({preventScroll: true});
}

function drawPage() {
  const name = page.kind === "dump" ? page.path : "fleet";
  document.title = `jddr: ${name}`;
  const navigation = make("nav", "", make("b", "", "jddr"), make("span", "mono", name));
  const main = make("main", "", ...page.kind === "dump" ? [verdictView(page)] : fleetView(page));
  for (const {id, title, content} of page.kind === "dump" ? sectionsOf(page) : []) {
    main.append(Object.assign(make("section", "", make("h2", "", title), ...content),
                              {id, tabIndex: -1}));
    const link = linkTo({at: id, panel: ""}, "", title);
    link.addEventListener("click", () => showSection(true));
    navigation.append(link);
  }
  document.body.append(navigation, main, panelView());
  whenViewChanges(["at"], () => showSection(false));
  window.addEventListener("hashchange", showView);
  showView();
}

drawPage();
