/* global make, bytesText, countText, treemapView, leaksView, histogramView, regionsView,
          guiltyThreadView, hangsView, threadsView */

/** @param {PageData} data */
function verdictView({triage, leaks, diagnostics, redacted}) {
  const troubled = triage.cause.kind !== "requested" || triage.hangs.length > 0;
  const section = make("section", troubled ? "bad" : diagnostics.length > 0 ? "doubt" : "good",
                       make("h1", "", triage.verdict));
  section.id = "verdict";
  /**
   * @param {string} label
   * @param {string} text
   */
  const addFact = (label, text) =>
      section.append(make("p", "", make("span", "faint", label + " "), make("code", "", text)));
  const suspect = leaks.answer && leaks.answer.suspects[0];
  if (suspect) section.append(make("p", "", suspect.summary));
  if (troubled) addFact("Signature", triage.signature);
  if (triage.vm && triage.vm.command_line) addFact("Command line", triage.vm.command_line);
  for (const command of triage.next) addFact("Next", command);
  if (redacted) section.append(make("p", "faint", "Written with --redact."));
  return section;
}

/** @param {PageData} data */
function figuresView({triage: {dump, vm, heap, hangs}, retained, threads}) {
  const figures = make("div", "figures");
  /**
   * @param {string} value
   * @param {string} caption
   */
  const add = (value, caption) =>
      figures.append(make("div", "figure", make("b", "", value), make("span", "faint", caption)));
  if (vm) {
    const name = vm.kind === "openj9" ? "OpenJ9" : vm.kind === "art" ? "Android" : "HotSpot";
    add(`Java ${vm.java_version || ""}`, vm.gc ? `${name}, ${vm.gc}` : name);
  }
  if (heap) add(bytesText(heap.object_bytes), `in ${countText(heap.objects, "object")}`);
  if (retained.answer) {
    const limit = heap && heap.max_bytes ? `, of ${bytesText(heap.max_bytes)} at most` : "";
    add(bytesText(retained.answer.total.bytes), "live" + limit);
  }
  if (threads.answer) {
    const count = threads.answer.groups.reduce((sum, group) => sum + group.threads.length, 0);
    add(countText(count, "thread"), countText(hangs.length, "hang"));
  }
  add(bytesText(dump.bytes),
      dump.architecture ? `${dump.operating_system} ${dump.architecture} dump` : "heap dump");
  return figures;
}

/**
 * @template Answer
 * @param {Part<Answer>} part
 * @param {(answer: Answer) => Node[]} view
 */
function partView(part, view) {
  return part.error === null ? view(part.answer)
                             : [make("p", "faint", `Not available: ${part.error}`)];
}

/** @param {PageData} data */
function drawPage(data) {
  document.title = `jddr: ${data.path}`;
  const navigation = make("nav", "", make("b", "", "jddr"), make("span", "mono", data.path));
  const main = make("main", "", verdictView(data), figuresView(data));
  /**
   * @param {string} id
   * @param {string} title
   * @param {Node[]} content The section is left out if there is none.
   */
  const addSection = (id, title, content) => {
    if (content.length === 0) return;
    main.append(Object.assign(make("section", "", make("h2", "", title), ...content), {id}));
    navigation.append(Object.assign(make("a", "", title), {href: "#" + id}));
  };
  const live = data.retained.answer && data.retained.answer.classes;
  addSection("diagnostics", "Diagnostics", data.diagnostics.map((text) => make("p", "", text)));
  addSection("guilty", "Guilty thread", guiltyThreadView(data.triage));
  addSection("deadlocks", "Hangs", hangsView(data.triage.hangs));
  addSection("treemap", "Dominators", partView(data.treemap, ({nodes}) => treemapView(nodes)));
  addSection("leaks", "Leak suspects", partView(data.leaks, ({suspects}) => leaksView(suspects)));
  addSection("classes", "Classes", partView(data.histo, (all) => histogramView(all.classes, live)));
  addSection("regions", "Regions", partView(data.regions, ({regions}) => regionsView(regions)));
  addSection("threads", "Threads", partView(data.threads, ({groups}) => threadsView(groups)));
  document.body.append(navigation, main);
}

drawPage(JSON.parse(/** @type {HTMLScriptElement} */ (document.getElementById("data")).text));
