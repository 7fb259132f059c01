import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.locks.LockSupport;

/**
 * Virtual threads in the states that HotSpot stores in special ways. It prints their stacks as
 * Stacks does. With the argument "collect" the collector sees their frozen frames first. Java 21.
 */
public class Continuations {
  static final int HOT = 30_000;
  static final List<Thread> planted = new ArrayList<>();
  static volatile boolean arrived;
  static volatile Object escaped;

  static class InFrozenInterpreterFrame {}

  static class InFrozenCompiledFrame {}

  static class UnderThawedFrames {}

  static class Gate {}

  static class Signal {}

  /** A thread cannot unmount inside a class's initializer. */
  static class Pin {
    static {
      parkForEver();
    }
  }

  public static void main(String[] args) throws Exception {
    System.setProperty("jdk.virtualThreadScheduler.parallelism", "8");
    plant("interpreted", () -> keep(new InFrozenInterpreterFrame(), Continuations::parkForEver));
    plant("compiled", Continuations::warmUp);
    // Only the top frames are thawed when it resumes.
    plant("partly-thawed", () -> keep(new UnderThawedFrames(), () -> descend(20)));
    Gate gate = new Gate();
    plant("holding", () -> enter(gate));
    plant("blocked", () -> enter(gate));
    plant("waiting", Continuations::await);
    if (List.of(args).contains("collect")) System.gc();

    for (Thread thread : planted) {
      StringJoiner stack = new StringJoiner("|");
      for (StackTraceElement frame : thread.getStackTrace()) {
        int line = Math.max(frame.getLineNumber(), 0);
        stack.add(frame.getClassName() + "." + frame.getMethodName() + ":" + line);
      }
      System.out.println("stack." + thread.getName() + "=" + stack);
      System.out.println("state." + thread.getName() + "=" + thread.getState());
    }
    System.out.println("READY");
    while (System.in.read() >= 0) {}
  }

  static void plant(String name, Runnable body) throws InterruptedException {
    arrived = false;
    Thread thread = Thread.ofVirtual().name(name).start(body);
    for (int still = 0; still < 5; Thread.sleep(4)) {
      still = arrived && thread.getState() != Thread.State.RUNNABLE ? still + 1 : 0;
    }
    planted.add(thread);
  }

  static void parkForEver() {
    arrived = true;
    while (true) LockSupport.park();
  }

  static void keep(Object kept, Runnable body) {
    body.run();
    escaped = kept;
  }

  static void descend(int depth) {
    if (depth > 0) {
      descend(depth - 1);
      return;
    }
    Thread.yield();
    new Pin();
  }

  static void enter(Gate gate) {
    arrived = true;
    synchronized (gate) {
      parkForEver();
    }
  }

  static void await() {
    Signal signal = new Signal();
    synchronized (signal) {
      arrived = true;
      try {
        while (true) signal.wait();
      } catch (InterruptedException error) {
        throw new IllegalStateException(error);
      }
    }
  }

  static void warmUp() {
    for (int i = 0; i < HOT; i++) {
      LockSupport.unpark(Thread.currentThread());
      compiled();
    }
    arrived = true;
    while (true) compiled();
  }

  static void compiled() {
    Object kept = escaped = new InFrozenCompiledFrame();
    escaped = null;
    LockSupport.park();
    escaped = kept;
    escaped = null;
  }
}
