import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import sun.misc.Unsafe;

/** Dies in the way that its first argument names, once it has read a line. */
public class Incidents {
  static final List<Object> kept = new ArrayList<>();
  static final Account account = new Account();
  static Unsafe unsafe;
  static volatile long sink;

  static class Account {
    Object owner = "someone";
  }

  static native void inC(String how);

  static void calledBack() {
    inC("write");
  }

  static void write(long address) {
    unsafe.putLong(address, 42);
  }

  static long hotSum(int[] numbers, long start) {
    for (int each : numbers) start = start * 31 + each;
    return start;
  }

  static void spoilReference() throws Exception {
    System.gc();
    unsafe.putInt(account, unsafe.objectFieldOffset(Account.class.getDeclaredField("owner")), 0x1230);
    System.gc();
  }

  /** Compiled, its counted loops have no safepoint. */
  static long spin(int rounds) {
    long sum = 1;
    for (int i = 0; i < rounds; i++)
      for (int j = 0; j < rounds; j++) sum = sum * 31 + (i ^ j);
    return sum;
  }

  static void stallSafepoint() throws Exception {
    for (int i = 0; i < 20000; i++) sink += spin(5);
    Thread collector = new Thread(() -> {
      try {
        Thread.sleep(300);
      } catch (InterruptedException unexpected) {
        return;
      }
      System.gc();
    });
    collector.start();
    sink += spin(Integer.MAX_VALUE - 1);
  }

  static void exhaustHeap() {
    while (true) kept.add(new byte[1 << 18]);
  }

  static void exhaustMetaspace() throws Exception {
    java.net.URL[] path = {Incidents.class.getProtectionDomain().getCodeSource().getLocation()};
    while (true) kept.add(new java.net.URLClassLoader(path, null).loadClass("Incidents"));
  }

  static void misbehave(String how) throws Exception {
    switch (how) {
      case "unsafe":
        write(0x1230);
        break;
      case "compiled":
        long valid = unsafe.allocateMemory(8);
        for (int i = 0; i <= 200000; i++) write(i < 200000 ? valid : 0x1230);
        break;
      case "compiler":
        for (int[] numbers = new int[8]; ; ) sink = hotSum(numbers, sink);
      case "spoil":
        spoilReference();
        break;
      case "safepoint":
        stallSafepoint();
        break;
      case "nativeMemory":
        kept.add(new byte[80 << 20]);
        break;
      case "heap":
        exhaustHeap();
        break;
      case "metaspace":
        exhaustMetaspace();
        break;
      case "hugeArray":
        kept.add(new long[Integer.MAX_VALUE]);
        break;
      default:
        inC(how);
    }
  }

  public static void main(String[] args) throws Exception {
    Field field = Unsafe.class.getDeclaredField("theUnsafe");
    field.setAccessible(true);
    unsafe = (Unsafe) field.get(null);
    System.load(args[1]);
    Thread culprit = new Thread("culprit") {
      public void run() {
        try {
          misbehave(args[0]);
        } catch (Exception failure) {
          failure.printStackTrace();
        }
      }
    };
    System.out.println("READY");
    new BufferedReader(new InputStreamReader(System.in)).readLine();
    culprit.start();
    culprit.join();
  }
}
