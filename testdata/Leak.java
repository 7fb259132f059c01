import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.ref.*;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.*;
import java.util.concurrent.CountDownLatch;

/**
 * Leaks into a static map, and holds other objects in each way that the object graph tells apart.
 * The input line "grow" adds to the map, "flood" does so until memory runs out, and "unplug" drops
 * all loaders but one. With the argument "in-use", a frame holds the map too.
 */
public class Leak {
  static final int SESSIONS = 40_000;
  static final int LINKS = 300_000;
  static final int LOADERS = 3;
  static final int COPIES = 5_000;
  static final int EMPTY_LISTS = 2_000;
  static final int SPARSE_LISTS = 100;
  static final String SECRET = "duplicated secret";

  static class Session {
    final int id;
    final byte[] data = new byte[400];

    Session(int id) {
      this.id = id;
    }
  }

  static class Link {
    Link next;
    Object item;
  }

  static class EmptyList extends ArrayList<Object> {}

  static class SparseList extends ArrayList<Object> {
    SparseList() {
      super(1000);
      add("one");
    }
  }

  // One instance of each, held as its name says.
  static class AtChainEnd {}

  static class OnlyLocal {}

  static class OnlyThreadLocal {}

  static class OnlyWeak {}

  static class OnlySoft {}

  static class OnlyPhantom {}

  static class HeldTwice {}

  static class Dropped {}

  /** Loaded by each of several loaders, which only its instances keep alive. */
  public static class Plugin {
    static final long[] BALLAST = new long[10_000];
  }

  static final Map<Integer, Session> CACHE = new HashMap<>();
  static final List<Object> plugins = new ArrayList<>();
  static final List<Object> wasteful = new ArrayList<>();
  static final List<Reference<Object>> references = new ArrayList<>();
  static final ThreadLocal<Object> perThread = new ThreadLocal<>();
  static Link chain;
  static Object first;
  static Object[] second;
  static Object[] untilCollected;

  public static void main(String[] arguments) throws Exception {
    grow();
    plant();
    CountDownLatch holding = new CountDownLatch(1);
    boolean inUse = Arrays.asList(arguments).contains("in-use");
    Thread holder = new Thread(() -> hold(inUse ? CACHE : null, holding), "holder");
    holder.setDaemon(true);
    holder.start();
    holding.await();
    while (holder.getState() != Thread.State.TIMED_WAITING) Thread.yield();

    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    System.out.println("links=" + LINKS);
    System.out.println("loaders=" + LOADERS);
    System.out.println("copies=" + COPIES);
    System.out.println("secret=" + SECRET);
    System.out.println("empty=" + EMPTY_LISTS);
    System.out.println("sparse=" + SPARSE_LISTS);
    System.gc();
    untilCollected = null; // These are now dead, but still in the heap.
    ready();
    for (String line; (line = input.readLine()) != null; ready()) {
      if (line.equals("grow")) grow();
      if (line.equals("unplug")) plugins.subList(1, LOADERS).clear();
      while (line.equals("flood")) grow(4 << 20);
    }
  }

  static void ready() {
    System.out.println("sessions=" + CACHE.size());
    System.out.println("READY");
  }

  static void grow() {
    for (int i = 0; i < SESSIONS; i++) CACHE.put(CACHE.size(), new Session(CACHE.size()));
  }

  /** Runs out of memory here, and never inside the map, where a local would hold its table. */
  static void grow(int spareBytes) {
    new byte[spareBytes].hashCode();
    for (int i = 0; i < 1_000; i++) CACHE.put(CACHE.size(), new Session(CACHE.size()));
  }

  static void plant() throws Exception {
    for (int i = 0; i < LINKS; i++) {
      Link link = new Link();
      link.next = chain;
      if (i == 0) link.item = new AtChainEnd();
      chain = link;
    }
    URL[] path = {Leak.class.getProtectionDomain().getCodeSource().getLocation()};
    for (int i = 0; i < LOADERS; i++) {
      Class<?> plugin = new URLClassLoader(path, null).loadClass("Leak$Plugin");
      plugins.add(plugin.getConstructor().newInstance());
    }
    for (int i = 0; i < COPIES; i++) wasteful.add(new String(SECRET.toCharArray()));
    for (int i = 0; i < EMPTY_LISTS; i++) wasteful.add(new EmptyList());
    for (int i = 0; i < SPARSE_LISTS; i++) wasteful.add(new SparseList());
    perThread.set(new OnlyThreadLocal());
    first = new HeldTwice();
    second = new Object[] {null, first};
    untilCollected = new Object[] {new OnlyWeak(), new OnlySoft(), new OnlyPhantom(), new Dropped()};
    references.add(new WeakReference<>(untilCollected[0]));
    references.add(new SoftReference<>(untilCollected[1]));
    references.add(new PhantomReference<>(untilCollected[2], new ReferenceQueue<>()));
  }

  static void hold(Object inUse, CountDownLatch holding) {
    Object local = new OnlyLocal();
    holding.countDown();
    try {
      Thread.sleep(Long.MAX_VALUE);
    } catch (InterruptedException e) {
      System.out.println(local + " " + inUse); // So that both stay live while it sleeps.
    }
  }
}
