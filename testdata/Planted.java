import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.*;
import java.util.concurrent.*;
import sun.misc.Unsafe;

/**
 * Plants known objects and prints what it planted. With the argument "busy", threads allocate while
 * it is dumped. The input line "crash" makes it write to a bad address.
 */
public class Planted {
  static final int LEAVES = 10_007;
  static final int NODES = 50_021;
  static final int HASHED = 64;
  static final int LOADERS = 3;

  static class Leaf {
    int id;
  }

  static class Node {
    Node next;
    long weight;
  }

  /** Knows its own identity hash code. Every other one was hashed before a collection moved it. */
  static class Hashed {
    int hash;
  }

  static class Base {
    byte inherited = 7;
  }

  static class Sample extends Base {
    static long counter = 1234567890123L;
    static String label = "static text";

    boolean flag = true;
    byte tiny = -8;
    char letter = '\u00e9';
    short small = -1600;
    int number = -320000;
    long large = -6400000000L;
    float single = 1.5f;
    double wide = -2.25;
    Object nothing = null;
    String latin = "caf\u00e9";
    String unicode = "\u65e5\u672c \ud83d\ude00";
    String hostile = "=1+1\u001b[31m<b>\n";
    Integer boxed = 4242;
    TimeUnit unit = TimeUnit.SECONDS;
    int[] empty = {};
    int[] primes = {2, 3, 5, 7};
    long[] multiples = new long[500_000]; // Humongous, or made of arraylets.
    Leaf[] leaves = new Leaf[300_000];
  }

  /** Each collection holds "a", "b" and "c"; each map takes them to 1, 2 and 3. */
  static class Containers {
    static final List<String> ITEMS = Arrays.asList("a", "b", "c");

    Object asList = ITEMS;
    Object arrayList = new ArrayList<>(ITEMS);
    Object linkedList = new LinkedList<>(ITEMS);
    Object vector = new Vector<>(ITEMS);
    Object arrayDeque = new ArrayDeque<>(ITEMS);
    Object priorityQueue = new PriorityQueue<>(ITEMS);
    Object copyOnWriteList = new CopyOnWriteArrayList<>(ITEMS);
    Object blockingQueue = new LinkedBlockingQueue<>(ITEMS);
    Object concurrentQueue = new ConcurrentLinkedQueue<>(ITEMS);
    Object unmodifiableList = Collections.unmodifiableList(ITEMS);
    Object hashSet = new HashSet<>(ITEMS);
    Object treeSet = new TreeSet<>(ITEMS);
    Object hashMap = filled(new HashMap<>());
    Object linkedHashMap = filled(new LinkedHashMap<>());
    Object treeMap = filled(new TreeMap<>());
    Object hashtable = filled(new Hashtable<>());
    Object identityMap = filled(new IdentityHashMap<>());
    Object weakMap = filled(new WeakHashMap<>());
    Object concurrentMap = filled(new ConcurrentHashMap<>());
    Object synchronizedMap = Collections.synchronizedMap(filled(new HashMap<>()));

    static Map<String, Integer> filled(Map<String, Integer> map) {
      for (String item : ITEMS) map.put(item, map.size() + 1);
      return map;
    }
  }

  /** Loaded once by each of several loaders. */
  public static class Plugin {}

  static class Garbage {
    Object payload;
  }

  static final Sample sample = new Sample();
  static final Containers containers = new Containers();
  static final Hashed[] hashed = new Hashed[HASHED];
  static final List<Object> plugins = new ArrayList<>();
  static Node nodes;

  public static void main(String[] arguments) throws Exception {
    plant();
    for (int i = 0; i < HASHED; i += 2) hashed[i].hash = System.identityHashCode(hashed[i]);
    System.gc();
    for (int i = 1; i < HASHED; i += 2) hashed[i].hash = System.identityHashCode(hashed[i]);

    Field instance = Unsafe.class.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    Unsafe unsafe = (Unsafe) instance.get(null);
    printFacts(unsafe);
    if (Arrays.asList(arguments).contains("busy")) startAllocating();

    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    System.out.println("READY");
    for (String line; (line = input.readLine()) != null; ) {
      if (line.equals("crash")) unsafe.putLong(0x1230, 1);
    }
  }

  static void plant() throws Exception {
    for (int i = 0; i < LEAVES; i++) {
      sample.leaves[i * 29] = new Leaf();
      sample.leaves[i * 29].id = i;
    }
    for (int i = 0; i < NODES; i++) {
      Node node = new Node();
      node.next = nodes;
      node.weight = i;
      nodes = node;
    }
    for (int i = 0; i < sample.multiples.length; i++) sample.multiples[i] = 3L * i;
    for (int i = 0; i < HASHED; i++) hashed[i] = new Hashed();
    URL[] path = {Planted.class.getProtectionDomain().getCodeSource().getLocation()};
    for (int i = 0; i < LOADERS; i++) {
      Class<?> plugin = new URLClassLoader(path, null).loadClass("Planted$Plugin");
      plugins.add(plugin.getConstructor().newInstance());
    }
    System.setProperty("planted.property", "planted value");
  }

  static void printFacts(Unsafe unsafe) {
    fact("java.version", System.getProperty("java.version"));
    fact("count.Planted$Leaf", LEAVES);
    fact("count.Planted$Leaf[]", 1);
    fact("count.Planted$Node", NODES);
    fact("count.Planted$Hashed", HASHED);
    fact("count.Planted$Sample", 1);
    fact("count.Planted$Plugin", LOADERS);
    for (Class<?> each = Sample.class; each != null; each = each.getSuperclass()) {
      for (Field field : each.getDeclaredFields()) {
        if (Modifier.isStatic(field.getModifiers())) continue;
        fact("offset." + field.getName(), unsafe.objectFieldOffset(field));
      }
    }
    for (Class<?> array : new Class<?>[] {byte[].class, int[].class, long[].class, Object[].class}) {
      String element = array == Object[].class ? "reference" : array.getComponentType().getName();
      fact("base." + element, unsafe.arrayBaseOffset(array));
      fact("scale." + element, unsafe.arrayIndexScale(array));
    }
  }

  static void fact(String key, Object value) {
    System.out.println(key + "=" + value);
  }

  /** Returns once every thread is well under way. */
  static void startAllocating() throws InterruptedException {
    CountDownLatch underWay = new CountDownLatch(3);
    for (int i = 0; i < 3; i++) {
      Thread thread = new Thread(() -> allocate(underWay), "allocator-" + i);
      thread.setDaemon(true);
      thread.start();
    }
    underWay.await();
  }

  static void allocate(CountDownLatch underWay) {
    Garbage[] recent = new Garbage[4096];
    // Without a collector the heap would soon be full, so there the threads pause often.
    boolean gentle = Boolean.getBoolean("planted.gentle");
    for (int i = 0; ; i++) {
      Garbage garbage = new Garbage();
      garbage.payload = (i & 1) == 0 ? new byte[i & 255] : new Object[i & 31];
      recent[i & 4095] = garbage;
      if (i == (gentle ? 2_000 : 300_000)) underWay.countDown();
      if (gentle && i % 20 == 0) java.util.concurrent.locks.LockSupport.parkNanos(10_000_000);
    }
  }
}
