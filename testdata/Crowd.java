import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import sun.misc.Unsafe;

/**
 * Fills the process for the benchmark. Arguments: how many, and of what shape: objects of a "few"
 * classes in maps, or of "many" in shuffled order with random references; the links of a "list";
 * the elements of an "array"; "threads"; "virtual" threads; "classes"; or "modules".
 */
public class Crowd {
  static final int CLASSES = 10_240;
  static final int CHUNK = 1 << 16;

  static class Order {
    long id;
    int quantity;
  }

  public static class Item {
    Item left;
    Item right;
  }

  static class Definer extends ClassLoader {
    /** A subclass of Item with no methods and some int fields. */
    Class<?> define(String name, int fields) throws IOException {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      DataOutputStream out = new DataOutputStream(bytes);
      out.writeInt(0xCAFEBABE);
      out.writeInt(52);
      String[] texts = {name, "Crowd$Item", "I", "a", "b", "c", "d"};
      out.writeShort(texts.length + 3);
      for (String text : texts) {
        out.writeByte(1);
        out.writeUTF(text);
      }
      for (int nameIndex = 1; nameIndex <= 2; nameIndex++) {
        out.writeByte(7);
        out.writeShort(nameIndex);
      }
      for (int value : new int[] {0x21, texts.length + 1, texts.length + 2, 0, fields}) {
        out.writeShort(value); // Flags, this class, its superclass, no interfaces, the field count.
      }
      for (int i = 0; i < fields; i++) {
        for (int value : new int[] {0, 4 + i, 3, 0}) out.writeShort(value);
      }
      out.writeInt(0); // No methods and no attributes.
      return defineClass(name, bytes.toByteArray(), 0, bytes.size());
    }
  }

  static final Map<Integer, Map<String, Order>> ordersByShop = new HashMap<>();
  static Item[][] items;
  static Item head;
  static final List<Object> kept = new ArrayList<>();

  public static void main(String[] arguments) throws Exception {
    int objects = Integer.parseInt(arguments[0]);
    switch (arguments[1]) {
      case "few": fillWithFewClasses(objects); break;
      case "many": fillWithManyClasses(objects); break;
      case "list": fillWithList(objects); break;
      case "array": fillWithArray(objects); break;
      case "threads": startThreads(objects); break;
      case "virtual": startVirtualThreads(objects); break;
      case "classes": defineClasses(objects); break;
      case "modules": loadLibraries(objects); break;
      default: throw new IllegalArgumentException(arguments[1]);
    }
    System.out.println("READY");
    System.in.read();
  }

  /** Each entry is four objects: a node, a string, its bytes and an order. */
  static void fillWithFewClasses(int objects) {
    Map<String, Order> orders = null;
    for (int i = 0; i < objects / 4; i++) {
      if (i % CHUNK == 0) ordersByShop.put(i, orders = new HashMap<>(2 * CHUNK));
      Order order = new Order();
      order.id = i;
      orders.put(Integer.toString(i), order);
    }
  }

  static void fillWithManyClasses(int objects) throws Exception {
    Unsafe unsafe = unsafe();
    Definer definer = new Definer();
    Class<?>[] classes = new Class<?>[CLASSES];
    for (int i = 0; i < CLASSES; i++) classes[i] = definer.define("Item" + i, i % 5);

    SplittableRandom random = new SplittableRandom(1);
    items = new Item[(objects + CHUNK - 1) / CHUNK][CHUNK];
    for (int i = 0; i < objects; i++) {
      items[i / CHUNK][i % CHUNK] = (Item) unsafe.allocateInstance(classes[random.nextInt(CLASSES)]);
    }
    for (int i = 0; i < objects; i++) {
      item(i).left = item(random.nextInt(objects));
      item(i).right = item(random.nextInt(objects));
    }
  }

  static void fillWithList(int links) {
    for (int i = 0; i < links; i++) {
      Item link = new Item();
      link.left = head;
      head = link;
    }
  }

  /** Each object is in a hundred elements. */
  static void fillWithArray(int elements) {
    Item[] array = new Item[elements];
    for (int i = 0; i < elements; i++) array[i] = i % 100 == 0 ? new Item() : array[i - 1];
    kept.add(array);
  }

  static Runnable parker(CountDownLatch started) {
    return () -> {
      Order order = new Order();
      started.countDown();
      while (order.id == 0) LockSupport.park(order);
    };
  }

  static void startThreads(int count) throws Exception {
    CountDownLatch started = new CountDownLatch(count);
    for (int i = 0; i < count; i++) new Thread(null, parker(started), "worker-" + i, 1 << 17).start();
    started.await();
  }

  static void startVirtualThreads(int count) throws Exception {
    CountDownLatch started = new CountDownLatch(count);
    Method start = Thread.class.getMethod("startVirtualThread", Runnable.class);
    for (int i = 0; i < count; i++) kept.add(start.invoke(null, parker(started)));
    started.await();
  }

  /** Each loader has the same 40 names. */
  static void defineClasses(int count) throws Exception {
    Definer definer = null;
    for (int i = 0; i < count; i++) {
      if (i % 40 == 0) definer = new Definer();
      kept.add(unsafe().allocateInstance(definer.define("Item" + i % 40, i % 5)));
    }
  }

  /** Copies of small.so, which is in the working folder. */
  static void loadLibraries(int count) throws IOException {
    for (int i = 0; i < count; i++) {
      Path copy = Files.copy(Paths.get("small.so"), Paths.get("small" + i + ".so"));
      System.load(copy.toAbsolutePath().toString());
    }
  }

  static Unsafe unsafe() throws Exception {
    Field instance = Unsafe.class.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    return (Unsafe) instance.get(null);
  }

  static Item item(int index) {
    return items[index / CHUNK][index % CHUNK];
  }
}
