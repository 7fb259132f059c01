import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;

/**
 * Leaves in a HotSpot heap what makes it hard to walk. The argument says what: "fillers",
 * "unloaded", "locks", "copying" or "compacting".
 */
public class Debris {
  static final int KEPT = 60_013;

  static class Kept {
    Kept next;
  }

  /** Its instances die, and its loader with them. */
  public static class Doomed {
    long first = -1;
    long second = -1;
    long third = -1;
  }

  static class Thin {}

  static class Inflated {}

  static Object[] kept = new Object[KEPT];
  static final Object thin = new Thin();
  static final Object inflated = new Inflated();
  static volatile Object sink;

  public static void main(String[] arguments) throws Exception {
    int[] onlyOnTheStack = new int[4321];
    switch (arguments[0]) {
      case "fillers":
        leaveFillers();
        break;
      case "unloaded":
        leaveUnloadedObjects();
        break;
      case "locks":
        holdLocks();
        break;
      default:
        keepCollecting(arguments[0].equals("compacting"));
    }
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    synchronized (thin) {
      System.out.println("READY");
      while (input.readLine() != null) sink = onlyOnTheStack.clone();
    }
  }

  /** A thread that ends has used next to nothing of its allocation buffer. */
  static void leaveFillers() throws InterruptedException {
    for (int i = 0; i < 20; i++) {
      int index = i;
      Thread thread = new Thread(() -> kept[index] = new int[1234]);
      thread.start();
      thread.join();
    }
    System.out.println("arrays.1234=20");
    System.out.println("arrays.4321=1");
  }

  static void leaveUnloadedObjects() throws Exception {
    WeakReference<ClassLoader> loader = mixWithDoomed();
    for (int i = 0; i < 5 && loader.get() != null; i++) System.gc();
    System.gc();
    // New classes take the place of the unloaded one.
    Object[] others = new Object[50];
    for (int i = 0; i < others.length; i++) others[i] = newLoader().loadClass("Debris$Thin");
    sink = others;
    System.out.println("unloaded=" + (loader.get() == null));
    System.out.println("count.Debris$Kept=" + KEPT);
  }

  /** Has the two kinds promoted side by side. */
  static WeakReference<ClassLoader> mixWithDoomed() throws Exception {
    ClassLoader loader = newLoader();
    Class<?> doomed = loader.loadClass("Debris$Doomed");
    Object[] mixed = new Object[KEPT + KEPT / 8 + 1];
    for (int i = 0, at = 0; i < KEPT; i++) {
      mixed[at++] = new Kept();
      if (i % 8 == 0) mixed[at++] = doomed.getConstructor().newInstance();
    }
    sink = mixed;
    System.gc();
    int count = 0;
    for (Object each : mixed) {
      if (each instanceof Kept) kept[count++] = each;
    }
    sink = null;
    return new WeakReference<>(loader);
  }

  static ClassLoader newLoader() {
    URL[] path = {Debris.class.getProtectionDomain().getCodeSource().getLocation()};
    return new URLClassLoader(path, null);
  }

  static void holdLocks() throws InterruptedException {
    System.out.println("hash.Debris$Thin=" + System.identityHashCode(thin));
    System.out.println("hash.Debris$Inflated=" + System.identityHashCode(inflated));
    Thread waiter = new Thread(Debris::waitForEver);
    waiter.setDaemon(true);
    waiter.start();
    while (waiter.getState() != Thread.State.WAITING) Thread.sleep(1);
  }

  static void waitForEver() {
    synchronized (inflated) {
      try {
        while (true) inflated.wait();
      } catch (InterruptedException stopped) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Keeps the VM in collections for most of its time. */
  static void keepCollecting(boolean full) throws InterruptedException {
    kept = new Object[KEPT / 100 + 1];
    for (int i = 0; i < KEPT; i++) {
      Kept each = new Kept();
      each.next = (Kept) kept[i / 100];
      kept[i / 100] = each;
    }
    System.out.println("count.Debris$Kept=" + KEPT);
    Thread collector =
        new Thread(
            () -> {
              while (true) {
                sink = new byte[1000];
                if (full) System.gc();
              }
            });
    long before = countCollections();
    collector.setDaemon(true);
    collector.start();
    // Or a dump might come before the first of them.
    while (countCollections() < before + 3) Thread.sleep(1);
  }

  static long countCollections() {
    long count = 0;
    for (GarbageCollectorMXBean each : ManagementFactory.getGarbageCollectorMXBeans()) {
      count += each.getCollectionCount();
    }
    return count;
  }
}
