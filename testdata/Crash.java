import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import sun.misc.Unsafe;

/**
 * Dies in the thread "culprit" once a line is typed. The first argument says how: "unsafe",
 * "compiled" (Unsafe in a hot method), "oom", or "jni" or "abort" with the path of crash.c's library.
 */
public class Crash {
  static final long BAD_ADDRESS = 0x1230;
  static final List<long[]> hoard = new ArrayList<>();
  static Unsafe unsafe;

  static native void writeInC(long address);

  static native void abortInC();

  public static void main(String[] args) throws Exception {
    Field field = Unsafe.class.getDeclaredField("theUnsafe");
    field.setAccessible(true);
    unsafe = (Unsafe) field.get(null);
    if (args.length > 1) System.load(args[1]);
    Thread culprit = new Thread(() -> misbehave(args[0]), "culprit");

    System.out.println("address=0x" + Long.toHexString(BAD_ADDRESS));
    System.out.println("READY");
    if (System.in.read() < 0) return;
    culprit.start();
    culprit.join();
  }

  static void misbehave(String how) {
    switch (how) {
      case "unsafe":
        write(BAD_ADDRESS);
        break;
      case "compiled":
        long good = unsafe.allocateMemory(8);
        for (int i = 0; i < 50_000; i++) write(good);
        write(BAD_ADDRESS);
        break;
      case "jni":
        writeInC(BAD_ADDRESS);
        break;
      case "abort":
        abortInC();
        break;
      case "oom":
        exhaustHeap();
        break;
      default:
        throw new IllegalArgumentException(how);
    }
  }

  static void write(long address) {
    unsafe.putLong(address, 42);
  }

  static void exhaustHeap() {
    while (true) hoard.add(new long[8192]);
  }
}
