// What the page is given: the JSON answers of jddr's own commands, as far as it reads them.

interface PageData {
  path: string;
  redacted: boolean;
  diagnostics: string[];
  triage: Triage;
  histo: Part<{classes: ClassRow[]}>;
  retained: Part<{classes: ClassRow[]; total: {bytes: number}}>;
  leaks: Part<{suspects: Suspect[]}>;
  treemap: Part<{nodes: TreemapNode[]}>;
  regions: Part<{regions: Region[]}>;
  threads: Part<{groups: StackGroup[]}>;
}

/** An answer, or why the dump has none. */
type Part<Answer> = {answer: Answer; error: null} | {answer: null; error: string};

interface Triage {
  verdict: string;
  signature: string;
  next: string[];
  dump: {format: string; architecture: string; operating_system: string; bytes: number};
  vm: {kind: string; java_version: string; gc: string; command_line: string | null} | null;
  cause: {kind: string; thread: string | null; frames: JavaFrame[]};
  crash: {native_frames: NativeFrame[]} | null;
  hangs: {summary: string; evidence: string[]; proved: boolean; advice: string}[];
  heap: {objects: number; object_bytes: number; max_bytes: number | null} | null;
}

interface JavaFrame {
  class: string;
  method: string;
  file: string | null;
  line: number | null;
  type: string;
  guessed: boolean;
}

interface NativeFrame {
  pc: string;
  module: string | null;
  module_offset: string | null;
  symbol: string | null;
  file: string | null;
  line: number | null;
  inlined: boolean;
  repeats: number;
  guessed: boolean;
}

interface StackGroup {
  state: string;
  threads: string[];
  frames: JavaFrame[];
}

interface ClassRow {
  name: string;
  instances: number;
  bytes: number;
  retained_bytes?: number;
}

interface Suspect {
  address: string;
  class: string;
  retained_bytes: number;
  share: number;
  summary: string;
  root: {kind: string; thread: string | null};
  path: {address: string; class: string; field: string | null; folded_steps?: number}[];
}

/** The first is the root. `children` are indexes, largest first. */
interface TreemapNode {
  name: string;
  field: string | null;
  address: string | null;
  retained_bytes: number;
  children: number[];
}

interface Region {
  start: string;
  end: string;
  kind: string;
  object_bytes: number;
  free_bytes: number;
  overhead_bytes: number;
  unknown_bytes: number;
}

interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}
