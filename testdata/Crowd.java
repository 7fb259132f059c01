import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import sun.misc.Unsafe;

/**
 * Fills the heap for the benchmark. Arguments: how many objects, and their shape: "few" classes in
 * maps, or "many" classes in shuffled order with random references.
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

  public static void main(String[] arguments) throws Exception {
    int objects = Integer.parseInt(arguments[0]);
    if (arguments[1].equals("many")) fillWithManyClasses(objects);
    else fillWithFewClasses(objects);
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
    Field instance = Unsafe.class.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    Unsafe unsafe = (Unsafe) instance.get(null);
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

  static Item item(int index) {
    return items[index / CHUNK][index % CHUNK];
  }
}
