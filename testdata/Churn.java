import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import sun.misc.Unsafe;

/**
 * Leaves a heap that has been used: dead objects between live ones, unloaded classes, hashed objects
 * that have moved, and arrays of sizes around those of leaves and regions. With the argument
 * "collecting", it then keeps the collector copying a large young list.
 */
public class Churn {
  static final int KEPT = 20_000;
  static final int YOUNG = 300_007;
  static final int[] ARRAY_LENGTHS = {
    0, 1, 4, 5, 8, 9, 2040, 2048, 2049, 4096, 70_000, 524_200, 524_288, 524_289, 1_200_000
  };

  static class Kept {
    Object neighbour;
  }

  static class Young {
    Young next;
    int[] values;
  }

  /** Hands itself over without reflection, whose caches would keep its loader alive. */
  public static class Unloaded implements Supplier<Object> {
    static {
      System.getProperties().put("unloaded", new Unloaded());
    }

    @Override
    public Object get() {
      return new Unloaded();
    }
  }

  /** Has no room to spare for its hash code. */
  static class Full {
    long value;
  }

  static class Finalized {
    int value;

    @Override
    @SuppressWarnings("deprecation")
    protected void finalize() {
      value++;
    }
  }

  static final Kept[] kept = new Kept[KEPT];
  static final List<Object> hashed = new ArrayList<>();
  static final byte[][] arrays = new byte[ARRAY_LENGTHS.length][];
  static final Object waitedOn = new Finalized();
  static final String interned = new StringBuilder("churn ").append(42).toString().intern();
  static Object[] hashedObjects;
  static int[] hashes;
  static Young young;
  static volatile Object garbage;

  public static void main(String[] arguments) throws Exception {
    plantArrays();
    plantHashed();
    plantDarkMatter();
    synchronized (waitedOn) {
      waitedOn.wait(1);
    }
    printOffsets();
    System.out.println("count.Churn$Kept=" + KEPT);
    if (arguments.length > 0) startCollecting();
    System.out.println("READY");
    System.in.read();
  }

  static void plantArrays() {
    for (int i = 0; i < arrays.length; i++) {
      arrays[i] = new byte[ARRAY_LENGTHS[i]];
      for (int index = 0; index < arrays[i].length; index++) arrays[i][index] = (byte) (index % 101);
      hashed.add(arrays[i]);
    }
  }

  static void plantHashed() {
    hashed.add(new Full());
    hashed.add(new Object());
    hashed.add(new Finalized());
    hashedObjects = hashed.toArray();
    hashes = new int[hashedObjects.length];
    for (int i = 0; i < hashes.length; i++) hashes[i] = System.identityHashCode(hashedObjects[i]);
  }

  /** Gives each kept object a dead neighbour that points to something large, and also dead. */
  static void plantDarkMatter() throws Exception {
    URL[] path = {Churn.class.getProtectionDomain().getCodeSource().getLocation()};
    Class.forName("Churn$Unloaded", true, new URLClassLoader(path, null));
    Supplier<?> doomed = (Supplier<?>) System.getProperties().remove("unloaded");
    Object large = new byte[100_000];
    for (int i = 0; i < KEPT; i++) {
      kept[i] = new Kept();
      kept[i].neighbour = i % 50 == 0 ? doomed.get() : new Object[] {large};
    }
    if (Boolean.getBoolean("planted.gentle")) return;
    for (int i = 0; i < 200_000; i++) garbage = new byte[256];
    for (Kept each : kept) each.neighbour = null;
    doomed = null;
    large = null;
    System.gc();
    for (int i = 0; i < KEPT; i += 1000) kept[i].neighbour = new int[1];
  }

  static void printOffsets() throws Exception {
    Field instance = Unsafe.class.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    Unsafe unsafe = (Unsafe) instance.get(null);
    for (String name :
        new String[] {
          "java.util.concurrent.atomic.Striped64$Cell", // Contended.
          "java.util.concurrent.ForkJoinPool",
          "java.util.concurrent.locks.ReentrantLock$Sync",
          "java.lang.ref.SoftReference",
          "java.lang.Thread",
          "java.util.LinkedHashMap",
          "Churn$Finalized"
        }) {
      for (Field field : Class.forName(name).getDeclaredFields()) {
        if (Modifier.isStatic(field.getModifiers())) continue;
        System.out.println(
            "offset." + name + " " + field.getName() + "=" + unsafe.objectFieldOffset(field));
      }
    }
  }

  static void startCollecting() {
    for (int i = 0; i < YOUNG; i++) {
      Young next = new Young();
      next.next = young;
      next.values = new int[i % 5];
      young = next;
    }
    System.out.println("count.Churn$Young=" + YOUNG);
    Thread thread =
        new Thread(
            () -> {
              while (true) garbage = new byte[4000];
            });
    thread.setDaemon(true);
    thread.start();
  }
}
