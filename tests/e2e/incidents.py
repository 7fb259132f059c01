"""The staged crashes and hangs, each with what it must be read as."""

import signal
from dataclasses import dataclass, field, replace

from harness import since
from harness.staging import GCORE_ON_ERROR, built, stage_agent_crash, stage_crash

DIAGNOSTIC = "-XX:+UnlockDiagnosticVMOptions"
ANY = since(8)


@dataclass
class Crash:
    name: str
    kind: str  # crash.kind, or "out_of_memory".
    signal: str | None = None
    message: str | None = None  # A pattern.
    native: tuple = ()  # The innermost functions of libincidents.so.
    java: str | None = "inC"  # The innermost method of Incidents.
    thread: str | None = "culprit"  # A pattern.
    how: str = ""
    hotspot: list | None = field(default_factory=list)  # Options; None where it does not apply.
    openj9: list | None = field(default_factory=list)
    releases: range = ANY
    send: int | None = None
    same_bug_as: str = ""
    differs: dict = field(default_factory=dict)  # Other values of these, by str(vm) or vm.kind.

    def on(self, vm):
        return replace(self, **self.differs.get(str(vm), self.differs.get(vm.kind, {})))

    def applies_to(self, vm):
        return getattr(self, vm.kind) is not None and vm.release in self.releases

    def stage(self, vm, folder):
        if self.name == "agent":
            return stage_agent_crash(vm, folder)
        preload = self.name in ("compiler", "nativeMemory") and vm.kind == "hotspot"
        return stage_crash(vm, folder, self.how or self.name, getattr(self, vm.kind),
                           {"LD_PRELOAD": built("preloaded.c")} if preload else {}, self.send)


def fault(name, *native, signal="SIGSEGV", **more):
    return Crash(name, "fault", signal, native=native, **more)


def abort(name, message, *native):
    return Crash(name, "abort", "SIGABRT", message, native)


def out_of_memory(name, message, java, *options, **more):
    agent = "-Xdump:system:events=systhrow,filter=java/lang/OutOfMemoryError,range=1..1," \
            "file=system.dmp"
    return Crash(name, "out_of_memory", message=message, java=java, **{
        "hotspot": ["-XX:+CrashOnOutOfMemoryError", *options], "openj9": [agent], **more})


STORE = ("storeInline", "storeAnswer")
VERIFIED = [DIAGNOSTIC, "-XX:+VerifyBeforeGC", "-XX:+UseSerialGC"]
UNCAUGHT = "terminate called after throwing an instance of "

CRASHES = [
    fault("write", *STORE, "Java_Incidents_inC"),
    fault("write_gcore", *STORE, how="write", hotspot=GCORE_ON_ERROR, openj9=None,
          same_bug_as="write"),
    fault("template", "Table<std::map<int, long"),
    fault("divide", "divide", signal="SIGFPE", openj9=None),
    fault("trap", "trap", signal="SIGILL"),
    fault("nullCall", "callNull", "Java_Incidents_inC"),
    fault("shrunkFile", "readShrunkFile", signal="SIGBUS"),
    fault("upcall", *STORE, "Java_Incidents_inC", "JNIEnv_::CallStaticVoidMethod", "callBack",
          same_bug_as="write"),
    fault("handler", *STORE, same_bug_as="write"),
    fault("handlerWithInfo", *STORE, same_bug_as="write"),
    fault("foreign", *STORE, "foreignWorker", java=None, thread=None,
          differs={"openj9": {"thread": "SIGABRT Thread"}}),
    fault("agent", *STORE, "Agent_OnLoad", java=None, thread=None),
    fault("unsafe", java="write"),
    fault("compiled", java="write", hotspot=["-Xbatch"], openj9=None),
    fault("compiler", java=None, thread="C2 CompilerThread.*|JIT Compilation Thread.*",
          hotspot=["-Xms8m", "-XX:-TieredCompilation", "-XX:+PrintCompilation"],
          openj9=["-Xjit:{Incidents.hotSum*}(crashDuringCompile)"],
          differs={"openj9": dict(kind="fatal_error", signal="SIGTRAP",
                                  message=".*JIT compiler.*"),
                   "openj9_12": dict(kind="abort", signal="SIGABRT")}),
    fault("collector", how="spoil", java=None, thread=".*", hotspot=["-XX:+UseSerialGC"],
          openj9=None),
    Crash("recursion", "stack_overflow", "SIGSEGV"),
    abort("abort", None, "giveUp"),
    abort("doubleFree", r"free\(\): double free detected.*", "freeTwice"),
    abort("invalidFree", r"free\(\): invalid pointer", "freeNoBlock"),
    abort("assert", r".*incidents.cpp:\d+: void checkBalance\(int\): Assertion .*overdrawn.*",
          "checkBalance"),
    abort("smash", r"\*\*\* stack smashing detected \*\*\*.*", "smashStack"),
    abort("throwStandard", UNCAUGHT + "'std::out_of_range': no account 42", "throwStandard"),
    abort("throwOwn", UNCAUGHT + "'LedgerError': the ledger is closed", "throwOwn"),
    abort("throwNumber", UNCAUGHT + "'int'", "throwNumber"),
    Crash("fatalError", "fatal_error", message="FATAL ERROR in native method: the cache is gone",
          native=("JNIEnv_::FatalError", "failWithConstant"), openj9=None),
    Crash("fatalErrorFormatted", "fatal_error", openj9=None,
          message="FATAL ERROR in native method: handle 17 is stale",
          native=("JNIEnv_::FatalError", "failWithFormat")),
    Crash("misuseJni", "fatal_error", message="FATAL ERROR in native method: Non-array passed.*",
          native=("JNIEnv_::GetArrayLength", "misuseJni"), hotspot=["-Xcheck:jni"], openj9=None,
          differs={"hotspot8": {"message": ".*-Xcheck:jni refused a call of GetArrayLength"}}),
    Crash("guarantee", "fatal_error", message=r"guarantee\(.*\) failed.*", how="spoil", java=None,
          thread="VM Thread", hotspot=VERIFIED, openj9=None),
    Crash("guarantee_gcore", "fatal_error", message=r"guarantee\(.*\) failed.*", how="spoil",
          java=None, thread="VM Thread", hotspot=VERIFIED + GCORE_ON_ERROR, openj9=None,
          same_bug_as="guarantee"),
    Crash("compilerGivesUp", "fatal_error", message="fatal error: Not compilable.*", how="compiler",
          java=None, thread="C2 CompilerThread.*", releases=since(17), openj9=None,
          hotspot=[DIAGNOSTIC, "-XX:+AbortVMOnCompilationFailure", "-XX:-TieredCompilation",
                   "-XX:CompileCommand=compileonly,Incidents::hotSum",
                   "-XX:CompileCommand=MaxNodeLimit,Incidents::hotSum,10"]),
    Crash("assertion", "fatal_error", message=r".*ASSERTION FAILED.*", how="spoil", java=None,
          thread=".*", hotspot=None,
          openj9=["-Xdump:system:events=traceassert,file=system.dmp"]),
    Crash("nativeMemory", "native_oom", message=r"Native memory allocation \(mmap\) failed to map "
          r"\d+ bytes.*", java=None, thread="VM Thread", openj9=None,
          hotspot=["-Xms8m", "-Xmx256m", "-XX:+UseSerialGC", *GCORE_ON_ERROR]),
    Crash("killed", "sent_signal", "SIGSEGV", java=None, thread=".*", send=signal.SIGSEGV),
    Crash("killedBus", "sent_signal", "SIGBUS", java=None, thread=".*", send=signal.SIGBUS),
    Crash("safepoint", "sent_signal", "SIGILL", ".*safepoint.*", java="spin", openj9=None,
          hotspot=[DIAGNOSTIC, "-XX:+UseSerialGC", "-XX:+SafepointTimeout", "-Xbatch",
                   "-XX:SafepointTimeoutDelay=700", "-XX:+AbortVMOnSafepointTimeout",
                   "-XX:-TieredCompilation"],
          differs={"hotspot8": dict(kind="fatal_error", signal=None, message=".*Safepoint sync.*",
                                    thread="VM Thread", java=None)}),
    out_of_memory("heap", "Java heap space", "exhaustHeap", "-Xmx16m"),
    out_of_memory("metaspace", "Metaspace", "exhaustMetaspace", "-XX:MaxMetaspaceSize=12m",
                  openj9=None),
    out_of_memory("hugeArray", "Requested array size exceeds VM limit", "misbehave", openj9=None),
]


@dataclass
class Hang:
    name: str
    kind: str
    threads: set
    evidence: str  # A pattern that the message has.
    proved: bool = True
    hotspot: list | None = field(default_factory=list)
    openj9: list | None = field(default_factory=list)
    releases: range = ANY
    stops_vm: bool = False

    applies_to = Crash.applies_to


AB = {"a", "b"}
TWO_CARRIERS = ["-Djdk.virtualThreadScheduler.parallelism=2",
                "-Djdk.virtualThreadScheduler.maxPoolSize=2"]  # Loading a class may add one.

HANGS = [
    Hang("monitors", "deadlock", AB, r"Hangs.enter\(Hangs.java:\d+\)"),
    Hang("monitorAndLock", "deadlock", AB, "ReentrantLock"),
    Hang("initializers", "deadlock", AB, r"initialization of Hangs\$Left"),
    Hang("initializerAndMonitor", "deadlock", AB, r"initialization of Hangs\$Guarded"),
    Hang("join", "deadlock", AB, 'the end of "b"'),
    Hang("mutexes", "deadlock", AB, "pthread mutex"),
    Hang("mutexAndMonitor", "deadlock", AB, "pthread mutex"),
    Hang("readerAndMonitor", "deadlock", AB, "read lock"),
    Hang("upgrade", "lock_upgrade", {"a"}, "ReentrantReadWriteLock"),
    Hang("deadOwner", "dead_owner", {"a"}, '"gone"'),
    Hang("deadMutexOwner", "dead_owner", {"a"}, "pthread mutex"),
    Hang("futures", "starved_pool", AB, "2 tasks"),
    Hang("completableFutures", "starved_pool", AB, "2 tasks"),
    Hang("latches", "starved_pool", AB, "CountDownLatch", proved=False),
    Hang("pinned", "pinned_carriers", AB, '"holder"', hotspot=TWO_CARRIERS, openj9=TWO_CARRIERS,
         releases=since(21)),
    Hang("safepoint", "safepoint", {"a"}, "Hangs.spin", proved=False, stops_vm=True, openj9=None,
         hotspot=["-XX:+UseSerialGC", "-XX:-TieredCompilation", "-Xbatch"]),
    Hang("critical", "gc_locker", {"a", "allocates"}, "Hangs.stayCritical", proved=False,
         stops_vm=True, hotspot=["-XX:+UseSerialGC"], openj9=["-Xgcpolicy:optthruput"]),
]
