import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

/** Hangs in the way that its first argument names. The "fine" ways only look as if they did. */
public class Hangs {
  interface Job {
    void run() throws Exception;
  }

  static final List<Thread> threads = new CopyOnWriteArrayList<>();
  static final Object monitorA = new Object();
  static final Object monitorB = new Object();
  static final ReentrantLock lock = new ReentrantLock();
  static final ReentrantReadWriteLock shared = new ReentrantReadWriteLock();
  static CountDownLatch arrived = new CountDownLatch(2);
  static volatile long sink;

  static native void lockMutex(int number);

  static native void startForeignThread();

  static native void stayCritical(int[] array, int seconds);

  static class Left {
    static final int value;

    static {
      meet();
      value = Right.value + 1;
    }
  }

  static class Right {
    static final int value;

    static {
      meet();
      value = Left.value + 1;
    }
  }

  static class Guarded {
    static int value;

    static {
      meet();
      enter(monitorA);
    }
  }

  static class Slow {
    static int value;

    static {
      arrived.countDown();
      rest();
    }
  }

  static void meet() {
    arrived.countDown();
    while (arrived.getCount() > 0) Thread.yield();
  }

  static void rest() {
    while (true) LockSupport.park();
  }

  static void enter(Object monitor) {
    synchronized (monitor) {
      sink++;
    }
  }

  static void holding(Object monitor, Job job) throws Exception {
    synchronized (monitor) {
      meet();
      job.run();
    }
  }

  static void holdingLock(Lock held, Job job) throws Exception {
    held.lock();
    meet();
    job.run();
  }

  static void holdingMutex(int number, Job job) throws Exception {
    lockMutex(number);
    meet();
    job.run();
  }

  static Runnable unchecked(Job job) {
    return () -> {
      try {
        job.run();
      } catch (Exception failure) {
        failure.printStackTrace();
      }
    };
  }

  static Thread start(String name, Job job) {
    Thread thread = new Thread(unchecked(job), name);
    threads.add(thread);
    thread.start();
    return thread;
  }

  static Thread startVirtual(String name, Job job) throws Exception {
    Thread thread = (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class)
        .invoke(null, unchecked(job));
    thread.setName(name);
    return thread;
  }

  static ExecutorService pool() {
    return Executors.newFixedThreadPool(2, job -> {
      Thread thread = new Thread(job, threads.isEmpty() ? "a" : "b");
      threads.add(thread);
      return thread;
    });
  }

  static void fill(ExecutorService pool, Job job) {
    for (int i = 0; i < 2; i++)
      pool.execute(unchecked(() -> {
        meet();
        job.run();
      }));
  }

  /** A virtual thread cannot leave its carrier while it runs a class initializer. */
  static class PinnedA {
    static int value;

    static {
      meet();
      lock.lock();
    }
  }

  static class PinnedB {
    static int value;

    static {
      meet();
      lock.lock();
    }
  }

  static long spin(int rounds) {
    long sum = 1;
    for (int i = 0; i < rounds; i++)
      for (int j = 0; j < rounds; j++) sum = sum * 31 + (i ^ j);
    return sum;
  }

  static void ring(int count) {
    Object[] monitors = new Object[count];
    java.util.Arrays.setAll(monitors, i -> new Object());
    arrived = new CountDownLatch(count);
    for (int i = 0; i < count; i++) {
      Object own = monitors[i];
      Object next = monitors[(i + 1) % count];
      start("ring-" + i, () -> {
        synchronized (own) {
          arrived.countDown();
          arrived.await();
          enter(next);
        }
      });
    }
  }

  static void hang(String how) throws Exception {
    ExecutorService pool = pool();
    switch (how) {
      case "monitors":
        start("a", () -> holding(monitorA, () -> enter(monitorB)));
        start("b", () -> holding(monitorB, () -> enter(monitorA)));
        break;
      case "monitorAndLock":
        start("a", () -> holding(monitorA, lock::lock));
        start("b", () -> holdingLock(lock, () -> enter(monitorA)));
        break;
      case "initializers":
        start("a", () -> sink = Left.value);
        start("b", () -> sink = Right.value);
        break;
      case "initializerAndMonitor":
        start("a", () -> holding(monitorA, () -> sink = Guarded.value));
        start("b", () -> sink = Guarded.value);
        break;
      case "join":
        Thread joined = start("b", () -> holding(monitorB, () -> enter(monitorA)));
        start("a", () -> holding(monitorA, joined::join));
        break;
      case "mutexes":
        start("a", () -> holdingMutex(0, () -> lockMutex(1)));
        start("b", () -> holdingMutex(1, () -> lockMutex(0)));
        break;
      case "mutexAndMonitor":
        start("a", () -> holding(monitorA, () -> lockMutex(0)));
        start("b", () -> holdingMutex(0, () -> enter(monitorA)));
        break;
      case "readerAndMonitor":
        start("a", () -> holding(monitorA, shared.writeLock()::lock));
        start("b", () -> holdingLock(shared.readLock(), () -> enter(monitorA)));
        break;
      case "upgrade":
        start("bystander", () -> holdingLock(shared.readLock(), Hangs::rest));
        Thread.sleep(100);  // So that the other is not the first reader, whom the lock names.
        start("a", () -> holdingLock(shared.readLock(), shared.writeLock()::lock));
        break;
      case "deadOwner":
        start("gone", lock::lock).join();
        start("a", lock::lock);
        break;
      case "deadMutexOwner":
        start("gone", () -> lockMutex(0)).join();
        start("a", () -> lockMutex(0));
        break;
      case "futures":
        fill(pool, () -> pool.submit(() -> 1).get());
        break;
      case "completableFutures":
        fill(pool, () -> CompletableFuture.supplyAsync(() -> 1, pool).thenApply(n -> n + 1).join());
        break;
      case "latches":
        fill(pool, () -> {
          CountDownLatch done = new CountDownLatch(1);
          pool.execute(done::countDown);
          done.await();
        });
        break;
      case "pinned":
        startVirtual("holder", () -> {
          lock.lock();
          while (arrived.getCount() > 0) Thread.sleep(20);
          Thread.sleep(100);
          lock.unlock();
        });
        while (!lock.isLocked()) Thread.sleep(5);
        startVirtual("a", () -> sink = PinnedA.value);
        startVirtual("b", () -> sink = PinnedB.value);
        break;
      case "ring":
        ring(300);
        break;
      case "fine":
        fill(pool, () -> new CompletableFuture<>().get());
        pool.execute(Hangs::rest);
        arrived.await();
        arrived = new CountDownLatch(3);
        start("holder", () -> holdingLock(lock, () -> holding(monitorA, Hangs::rest)));
        Thread slow = start("initializer", () -> sink = Slow.value);
        arrived.countDown();
        Thread.sleep(200);
        start("wantsLock", lock::lock);
        start("wantsMonitor", () -> enter(monitorA));
        start("wantsClass", () -> sink = Slow.value);
        start("joins", slow::join);
        char[] longName = new char[5000];
        java.util.Arrays.fill(longName, 'n');
        start(new String(longName), Hangs::rest);
        startForeignThread();
        break;
      default:
    }
  }

  /** These stop the whole VM, so they begin after READY. */
  static void stall(String how) throws Exception {
    if (how.equals("safepoint")) {
      start("a", () -> sink = spin(Integer.MAX_VALUE - 1));
      Thread.sleep(200);
      start("collects", System::gc);
    } else if (how.equals("critical")) {
      start("a", () -> stayCritical(new int[4], 1000));
      Thread.sleep(200);
      start("allocates", () -> {
        for (List<byte[]> garbage = new ArrayList<>(); ; garbage.clear()) garbage.add(new byte[9000]);
      });
    }
  }

  public static void main(String[] args) throws Exception {
    System.load(args[1]);
    hang(args[0]);
    if (args[0].equals("safepoint")) for (int i = 0; i < 20000; i++) sink += spin(5);
    Thread.sleep(400);
    System.out.println("READY");
    stall(args[0]);
    System.in.read();
  }
}
