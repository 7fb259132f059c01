import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * Holds, contends for and waits on locks of every kind. Unless the argument is "healthy", it also
 * plants three deadlocks: of monitors, of ReentrantLocks, and of three different locks.
 */
public class Locks {
  static final List<Thread> planted = new ArrayList<>();

  interface Body {
    void run() throws InterruptedException;
  }

  /** Held three times by "nested", and wanted by nobody. */
  static class Uncontended {}

  /** Held by "owner", and wanted by "contender-0" and "contender-1". */
  static class Contended {}

  /** Released by "waiter" in Object.wait(). */
  static class Awaited {}

  /** Entered and left by "nested": it may still be biased or reserved, but it is not held. */
  static class Released {}

  static class Fork {}

  static final Released released = new Released();

  public static void main(String[] args) throws Exception {
    plantHealthyLocks();
    if (args.length == 0 || !args[0].equals("healthy")) {
      plantCycle("monitor-", new Fork(), new Fork());
      plantCycle("reentrant-", new ReentrantLock(), new ReentrantLock(true));
      Fork fork = new Fork();
      plantCycle("mixed-", fork, new ReentrantLock(), new ReentrantReadWriteLock().writeLock());
      settle(start("bystander", () -> holding(fork, Locks::parkForEver)));
    }
    for (Thread thread : planted) {
      System.out.println("state." + thread.getName() + "=" + thread.getState());
    }
    System.out.println("deadlocked=" + String.join(",", deadlockedThreads()));
    System.out.println("READY");
    while (System.in.read() >= 0) {}
  }

  static void plantHealthyLocks() throws InterruptedException {
    settle(start("nested", () -> {
      holding(released, () -> {});
      holdRepeatedly(new Uncontended(), 3);
    }));
    Contended contended = new Contended();
    settle(start("owner", () -> holding(contended, Locks::parkForEver)));
    for (int i = 0; i < 2; i++) {
      settle(start("contender-" + i, () -> holding(contended, Locks::parkForEver)));
    }
    Awaited awaited = new Awaited();
    settle(start("waiter", () -> holding(awaited, awaited::wait)));

    ReentrantLock lock = new ReentrantLock();
    Condition condition = lock.newCondition();
    settle(start("condition-waiter", () -> holding(lock, condition::await)));
    settle(start("lock-owner", () -> holding(lock, Locks::parkForEver)));
    settle(start("lock-contender", () -> holding(lock, Locks::parkForEver)));
  }

  /** Each thread takes its own lock, and then wants the next one's. */
  static void plantCycle(String prefix, Object... locks) throws InterruptedException {
    CountDownLatch allHeld = new CountDownLatch(locks.length);
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < locks.length; i++) {
      Object own = locks[i];
      Object next = locks[(i + 1) % locks.length];
      threads.add(start(prefix + i, () -> holding(own, () -> {
        allHeld.countDown();
        while (allHeld.getCount() != 0) Thread.yield();
        holding(next, Locks::parkForEver);
      })));
    }
    for (Thread thread : threads) settle(thread);
  }

  static void holding(Object lock, Body body) throws InterruptedException {
    if (lock instanceof Lock) {
      ((Lock) lock).lock();
      body.run();
      ((Lock) lock).unlock();
    } else {
      synchronized (lock) {
        body.run();
      }
    }
  }

  static void holdRepeatedly(Object lock, int times) {
    synchronized (lock) {
      if (times > 1) holdRepeatedly(lock, times - 1);
      parkForEver();
    }
  }

  static void parkForEver() {
    while (true) LockSupport.park();
  }

  static Thread start(String name, Body body) {
    Thread thread = new Thread(() -> {
      try {
        body.run();
      } catch (InterruptedException error) {
        throw new IllegalStateException(error);
      }
    }, name);
    thread.setDaemon(true);
    thread.start();
    planted.add(thread);
    return thread;
  }

  static void settle(Thread thread) throws InterruptedException {
    for (int still = 0; still < 5; Thread.sleep(4)) {
      still = thread.getState() == Thread.State.RUNNABLE ? 0 : still + 1;
    }
  }

  /** As the VM sees them. It may include "bystander", which waits on a cycle but is in none. */
  static TreeSet<String> deadlockedThreads() {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    long[] ids = threads.findDeadlockedThreads();
    TreeSet<String> names = new TreeSet<>();
    if (ids == null) return names;
    for (ThreadInfo each : threads.getThreadInfo(ids)) names.add(each.getThreadName());
    return names;
  }
}
