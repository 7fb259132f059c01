// What a page is given. page.cpp, page_threads.cpp and page_memory.cpp write it.

type PageData = DumpPage | FleetPage;

/** An index into `texts`. */
type TextId = number;
/** The first of a list, and how many more did not fit the page. */
interface Cut<Item> {
  items: Item[];
  left_out: number;
}
/** An answer, or why the dump has none. */
type Part<Answer> = {answer: Answer; error: null} | {answer: null; error: string};

interface Verdict {
  path: string;
  verdict: string;
  facts: [label: string, text: string][];
  next: string[];
}

interface FleetPage {
  kind: "fleet";
  redacted: boolean;
  texts: string[];
  total: number;
  groups: Cut<{
    signature: TextId;
    incidents: number;
    troubled: boolean;
    dumps: Cut<Verdict & {lines: TextId[]}>;
  }>;
}

interface DumpPage extends Verdict {
  kind: "dump";
  redacted: boolean;
  complete: boolean;
  texts: string[];
  topic: "crash" | "hang" | "full_heap" | "none";
  guilty: TextId[];
  machine: TextId[];
  diagnostics: Cut<{text: TextId; count: number; partial: boolean}>;
  hangs: Cut<Hang>;
  threads: Part<{total: number; groups: Cut<StackGroup>}>;
  events: Part<Cut<EventRow>>;
  leaks: Part<{live_bytes: number; suspects: Cut<Suspect>}>;
  growth: Growth | null;
  treemap: Part<Cut<TileRow>>;
  groups: Part<HeapGroups>;
  portraits: Cut<Portrait>;
  regions: Part<Regions>;
  native: Part<NativeMemory>;
}

interface Hang {
  summary: TextId;
  proved: boolean;
  evidence: TextId[];
  advice: TextId;
  parties: Party[];
  arrows: {from: number; to: number; awaited: TextId}[];
}

/** One that is no single thread has no `lines`. */
interface Party {
  label: TextId;
  place: TextId;
  state: string | null;
  lines: TextId[] | null;
}

interface StackGroup {
  state: string | null;
  count: number;
  names: Cut<TextId>;
  lines: TextId[];
}

type EventRow = [seconds: number, log: TextId, thread: TextId, message: TextId];
type HeldRow = [name: TextId, instances: number, bytes: number];

interface Suspect {
  address: string;
  class: TextId;
  instances: number;
  retained_bytes: number;
  share: number;
  summary: TextId;
  holds: Cut<HeldRow>;
  path: TextId[];
}

interface Growth {
  since: string;
  live: boolean;
  before_bytes: number;
  after_bytes: number;
  classes: Cut<[name: TextId, moreInstances: number, moreBytes: number, bytes: number]>;
  holders: Cut<[path: TextId, moreBytes: number, bytes: number]> | null;
}

/** The first is the root. One that is `shared` stands for many objects, and names the largest. */
type TileRow = [name: TextId, field: TextId, bytes: number, parent: number, address: string | null,
                shared: boolean];

type Grouping = "class" | "package" | "loader";
type GroupRow = [name: TextId, instances: number, bytes: number, liveInstances: number,
                 liveBytes: number, retainedBytes: number, largest: string | null];
type HeapGroups = {has_live: boolean} & Record<Grouping, Cut<GroupRow>>;

interface Portrait {
  address: string;
  name: TextId;
  bytes: number;
  retained_bytes: number;
  members: Cut<[name: TextId, value: TextId, target: string | null]> | null;
  holds: Cut<HeldRow>;
  path: TextId[];
}

interface Regions {
  kinds: [kind: TextId, count: number, bytes: number, used: number, unknown: number][];
  regions: Cut<[kind: TextId, start: string, bytes: number, used: number, unknown: number]>;
}

interface NativeMemory {
  writable_bytes: number;
  parts: [label: TextId, bytes: number | null][];
  held: Cut<[holder: TextId, kind: TextId, objects: number, bytes: number]>;
}

// What the script makes of it.

/** The keys after the # of the page's address. An empty value is none. */
type View = Record<string, string | number>;

interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

interface Column<Row> {
  label: string;
  cell: (row: Row) => Node | string;
  /** A column that has one is of numbers, and can be sorted. */
  number?: (row: Row) => number;
}

interface Panel {
  title: string;
  content: (Node | string)[];
}

interface FlameNode {
  id: number;
  name: string;
  count: number;
  parent: FlameNode | null;
  children: Map<string, FlameNode>;
}
