/* global make, countText, filterBox */
/* exported guiltyThreadView, hangsView, threadsView */

const GROUP_NAMES_SHOWN = 4;

/** @param {JavaFrame} frame */
function javaFrameText(frame) {
  let place = frame.file || "Unknown Source";
  if (frame.file && frame.line !== null) place += `:${frame.line}`;
  return `${frame.class}.${frame.method}(${frame.type === "native" ? "Native Method" : place})`;
}

/** @param {NativeFrame} frame */
function nativeFrameText(frame) {
  if (frame.module === null) return `${frame.pc} (in no module)`;
  return frame.module + (frame.symbol ? ` ${frame.symbol}` : `+${frame.module_offset}`) +
      (frame.line === null ? "" : ` at ${frame.file}:${frame.line}`) +
      (frame.inlined ? " [inlined]" : "") + (frame.repeats > 1 ? ` [${frame.repeats} times]` : "");
}

/**
 * @template {JavaFrame|NativeFrame} F
 * @param {F[]} frames
 * @param {(frame: F) => string} textOf
 */
function stackView(frames, textOf) {
  const stack = make("ol", "stack mono");
  for (const frame of frames) {
    stack.append(make("li", "", textOf(frame), frame.guessed ? " [guessed]" : ""));
  }
  if (frames.length === 0) stack.append(make("li", "faint", "no Java frames"));
  return stack;
}

/** @param {Triage} triage */
function guiltyThreadView({crash, cause}) {
  const parts = [];
  if (crash && crash.native_frames.length > 0) {
    parts.push(make("h3", "", "Native frames"), stackView(crash.native_frames, nativeFrameText));
  }
  if (cause.thread !== null) {
    parts.push(make("h3", "", `"${cause.thread}"`), stackView(cause.frames, javaFrameText));
  }
  return parts;
}

/** @param {Triage["hangs"]} hangs */
function hangsView(hangs) {
  return hangs.flatMap(({summary, evidence, proved, advice}) => [
    make("h3", "", summary, make("span", "faint", proved ? " proved" : " likely")),
    make("ol", "path mono", ...evidence.map((line) => make("li", "", line))),
    make("p", "", advice),
  ]);
}

/** @param {StackGroup} group */
function stackGroupView({state, threads, frames}) {
  const others = threads.length - GROUP_NAMES_SHOWN;
  const names = threads.slice(0, GROUP_NAMES_SHOWN).join(", ") +
      (others > 0 ? ` and ${countText(others, "other")}` : "");
  const top = frames.length > 0 ? ` in ${frames[0].class}.${frames[0].method}` : "";
  const details = make("details", "", make("summary", "", make("span", `state ${state}`, state),
                                           names, make("span", "faint", top)));
  // Thousands of stacks would slow the page, so each is made when it is first opened.
  details.addEventListener("toggle", () => {
    if (others > 0) details.append(make("p", "faint", threads.join(", ")));
    details.append(stackView(frames, javaFrameText));
  }, {once: true});
  return details;
}

/** @param {StackGroup[]} groups */
function threadsView(groups) {
  const views = groups.map(stackGroupView);
  const list = make("div", "");
  for (const view of views) list.append(view);
  const filter = filterBox("Filter by name, state or frame", (text) => {
    groups.forEach(({state, threads, frames}, index) => {
      const words = [state, ...threads, ...frames.map(javaFrameText)];
      views[index].hidden = !words.some((word) => word.toLowerCase().includes(text));
    });
  });
  return [filter, list];
}
