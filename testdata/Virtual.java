import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** Parks virtual threads, mounted and not, and prints their stacks as Stacks does. Java 21. */
public class Virtual {
  static final List<Thread> planted = new ArrayList<>();

  static class Local {}

  /** A thread cannot unmount inside a class's initializer. */
  static class Pin {
    static {
      parkForEver();
    }
  }

  static boolean unnamed;

  public static void main(String[] args) throws Exception {
    unnamed = args.length > 0;
    System.setProperty("jdk.virtualThreadScheduler.parallelism", "4");
    Thread.ofVirtual().name("ended").start(() -> {}).join();
    for (int i = 0; i < 3; i++) start("unmounted-" + i, Virtual::parkForEver);
    start("recursive", () -> recurse(50));
    start("locals", () -> keepLocal(new Local()));
    start("sleeping", Virtual::sleepForEver);
    start("mounted", Pin::new);
    plantDeadlock();

    for (Thread thread : planted) {
      for (int still = 0; still < 5; Thread.sleep(4)) {
        still = thread.getState() == Thread.State.RUNNABLE ? 0 : still + 1;
      }
    }
    for (Thread thread : planted) printFacts(thread);
    System.out.println("READY");
    while (System.in.read() >= 0) {}
  }

  static void start(String name, Runnable body) {
    planted.add(Thread.ofVirtual().name(unnamed ? "" : name).start(body));
  }

  static void plantDeadlock() {
    ReentrantLock[] locks = {new ReentrantLock(), new ReentrantLock()};
    CountDownLatch bothHeld = new CountDownLatch(2);
    for (int i = 0; i < 2; i++) {
      int own = i;
      start("deadlocked-" + i, () -> {
        locks[own].lock();
        bothHeld.countDown();
        while (bothHeld.getCount() != 0) Thread.yield();
        locks[1 - own].lock();
      });
    }
  }

  static void printFacts(Thread thread) {
    StringJoiner stack = new StringJoiner("|");
    for (StackTraceElement frame : thread.getStackTrace()) {
      int line = Math.max(frame.getLineNumber(), 0);
      stack.add(frame.getClassName() + "." + frame.getMethodName() + ":" + line);
    }
    System.out.println("stack." + thread.getName() + "=" + stack);
    System.out.println("state." + thread.getName() + "=" + thread.getState());
    System.out.println("id." + thread.getName() + "=" + thread.threadId());
  }

  static void parkForEver() {
    while (true) LockSupport.park();
  }

  static void sleepForEver() {
    try {
      Thread.sleep(86_400_000);
    } catch (InterruptedException error) {
      throw new IllegalStateException(error);
    }
  }

  static int recurse(int depth) {
    if (depth == 0) parkForEver();
    return recurse(depth - 1) + 1;
  }

  static String keepLocal(Local kept) {
    parkForEver();
    return kept.toString();
  }
}
