import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import sun.misc.Unsafe;

/** Holds memory outside the heap. With the argument "overrun", it writes past a block's end. */
public class Native {
  static final int BUFFER_BYTES = 1 << 20;
  static final int BLOCK_BYTES = 3_000_000;

  static final ByteBuffer[] buffers = new ByteBuffer[5];

  public static void main(String[] arguments) throws ReflectiveOperationException, IOException {
    for (int i = 0; i < buffers.length; i++) buffers[i] = ByteBuffer.allocateDirect(BUFFER_BYTES);

    Field instance = Unsafe.class.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    Unsafe unsafe = (Unsafe) instance.get(null);
    long block = unsafe.allocateMemory(BLOCK_BYTES);
    unsafe.putLong(block + 8, 0x0123456789abcdefL);
    if (arguments.length > 0) unsafe.putInt(block + BLOCK_BYTES, 0x41414141);

    System.out.println("direct.bytes=" + buffers.length * BUFFER_BYTES);
    System.out.println("block=0x" + Long.toHexString(block));
    System.out.println("READY");
    while (System.in.read() >= 0) {}
  }
}
