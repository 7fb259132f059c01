import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.locks.LockSupport;

/**
 * Parks threads in known places and prints each one's Thread.getStackTrace(). The argument "busy"
 * adds a thread that runs compiled code, and "many=N" adds N idle threads. With -Xbatch, or
 * -Xjit:disableAsyncCompilation, the hot methods are sure to be compiled.
 */
public class Stacks {
  static final int HOT = 120_000;
  static final int DEPTH = 500;
  static final List<Thread> planted = new ArrayList<>();
  static volatile boolean arrived;
  static volatile long spun;

  interface Body {
    void run() throws Throwable;
  }

  static class Gate {}

  static class Signal {}

  static class Local {}

  /** Compiled code may assume that this has no subclass, until Square is loaded. */
  static class Shape {
    void rest() {
      LockSupport.park();
    }
  }

  static class Square extends Shape {
    @Override
    void rest() {
      throw new IllegalStateException();
    }
  }

  public static void main(String[] args) throws Exception {
    Gate gate = new Gate();
    plant("sleeping", Stacks::sleepForEver);
    plant("waiting", () -> await(new Signal(), 0));
    plant("timed-waiting", () -> await(new Signal(), 86_400_000));
    plant("holding", () -> hold(gate));
    plant("blocked", () -> enter(gate));
    plant("recursive", () -> recurse(DEPTH));
    plant("locals", () -> keepLocals(new Local(), 123456789));
    plant("reflective", () -> Stacks.class.getDeclaredMethod("parkForEver").invoke(null));
    plant("handle", Stacks::callThroughHandle);
    plant("inlined", () -> warmThenPark(Stacks::outer));
    plant("on-stack-replaced", Stacks::loopThenPark);
    Shape shape = new Shape();
    plant("deoptimised", () -> warmThenPark(() -> restAs(shape)));
    Class.forName("Stacks$Square").getDeclaredConstructor().newInstance();
    plant("caf\u00e9 <b>\u65e5\u672c</b>", Stacks::parkForEver);
    for (int i = 0; i < 4; i++) plant("pool-" + i, Stacks::parkForEver);

    for (String arg : args) {
      if (arg.startsWith("many=")) startIdleThreads(Integer.parseInt(arg.substring(5)));
    }
    printFacts();
    if (Arrays.asList(args).contains("busy")) {
      start("spinning", Stacks::spin);
      while (spun < 20L * HOT) Thread.sleep(10);
    }
    System.out.println("READY");
    while (System.in.read() >= 0) {}
  }

  static Thread start(String name, Body body) {
    Thread thread = new Thread(null, () -> runOrDie(body), name, 512 * 1024);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  static void runOrDie(Body body) {
    try {
      body.run();
    } catch (Throwable error) {
      error.printStackTrace();
      System.exit(1);
    }
  }

  /** Returns once the thread has stopped for good. */
  static void plant(String name, Body body) throws InterruptedException {
    arrived = false;
    Thread thread = start(name, body);
    for (int still = 0; still < 3; Thread.sleep(2)) {
      still = arrived && thread.getState() != Thread.State.RUNNABLE ? still + 1 : 0;
    }
    planted.add(thread);
  }

  static void startIdleThreads(int count) throws InterruptedException {
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < count; i++) threads.add(start("idle-" + i, Stacks::parkForEver));
    for (Thread thread : threads) {
      while (thread.getState() != Thread.State.WAITING) Thread.sleep(1);
    }
  }

  static void printFacts() throws Exception {
    java.io.PrintStream out = new java.io.PrintStream(System.out, true, "UTF-8");
    for (Thread thread : planted) {
      StringJoiner stack = new StringJoiner("|");
      for (StackTraceElement frame : thread.getStackTrace()) {
        int line = Math.max(frame.getLineNumber(), 0);
        stack.add(frame.getClassName() + "." + frame.getMethodName() + ":" + line);
      }
      out.println("stack." + thread.getName() + "=" + stack);
      out.println("state." + thread.getName() + "=" + thread.getState());
      out.println("id." + thread.getName() + "=" + thread.getId());
    }
  }

  static void parkForEver() {
    arrived = true;
    while (true) LockSupport.park();
  }

  static void sleepForEver() throws InterruptedException {
    arrived = true;
    Thread.sleep(86_400_000);
  }

  static void await(Signal signal, long milliseconds) throws InterruptedException {
    synchronized (signal) {
      arrived = true;
      while (true) signal.wait(milliseconds);
    }
  }

  static void hold(Gate gate) {
    synchronized (gate) {
      parkForEver();
    }
  }

  static void enter(Gate gate) {
    arrived = true;
    synchronized (gate) {
      throw new IllegalStateException("the gate is held for ever");
    }
  }

  static int recurse(int depth) {
    if (depth == 0) parkForEver();
    return recurse(depth - 1) + 1;
  }

  static String keepLocals(Local kept, int number) {
    String text = "only a local holds this " + number;
    parkForEver();
    return text + kept + number;
  }

  static void callThroughHandle() throws Throwable {
    MethodType type = MethodType.methodType(void.class);
    MethodHandles.lookup().findStatic(Stacks.class, "parkForEver", type).invoke();
  }

  /** The last call takes the same branches as the warm ones, so it stays in compiled code. */
  static void warmThenPark(Runnable parking) {
    for (int i = 0; i < HOT; i++) {
      LockSupport.unpark(Thread.currentThread());
      parking.run();
    }
    arrived = true;
    while (true) parking.run();
  }

  static void outer() {
    first();
  }

  static void first() {
    second();
  }

  static void second() {
    third();
  }

  static void third() {
    LockSupport.park();
  }

  static void restAs(Shape shape) {
    shape.rest();
  }

  /** Is entered once. It stops without a branch, as a new one would leave the compiled loop. */
  static void loopThenPark() {
    Thread[] woken = {new Thread(), Thread.currentThread()};
    boolean[] done = {true, false};
    for (long i = 0; ; i++) {
      int warming = (int) ((i - 2 * HOT) >>> 63);
      arrived = done[warming];
      LockSupport.unpark(woken[warming]);
      LockSupport.park();
    }
  }

  static void spin() {
    while (true) spun = step(spun);
  }

  static long step(long count) {
    return count + 1;
  }
}
