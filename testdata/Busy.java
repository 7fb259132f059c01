import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntUnaryOperator;

/**
 * Keeps threads calling, allocating, locking and throwing, so that a dump catches each at another
 * instruction. The argument is how many.
 */
public class Busy {
  static final int WARM_ROUNDS = 200_000;
  static final IntUnaryOperator[] OPERATORS = {x -> x + 1, x -> x * 3, x -> x ^ 5, Busy::fibonacci};
  static volatile Object sink;

  public static void main(String[] args) throws Exception {
    for (int i = 0; i < WARM_ROUNDS; i++) round(i);
    int count = Integer.parseInt(args[0]);
    CountDownLatch go = new CountDownLatch(1);
    CountDownLatch running = new CountDownLatch(count);
    for (int i = 0; i < count; i++) {
      Thread thread = new Thread(() -> work(go, running), "busy-" + i);
      thread.setDaemon(true);
      thread.start();
    }
    System.gc(); // So that no collection stops the threads soon.
    go.countDown();
    running.await();
    System.out.println("READY");
    while (System.in.read() >= 0) {}
  }

  static void work(CountDownLatch go, CountDownLatch running) {
    while (go.getCount() != 0) LockSupport.parkNanos(1_000_000);
    running.countDown();
    for (int i = 0; ; i++) round(i);
  }

  static void round(int seed) {
    int sum = 0;
    for (int i = 0; i < 16; i++) sum += OPERATORS[i % 4].applyAsInt(i % 8);
    if (seed % 64 == sum % 2) collect(seed / 64);
  }

  static void collect(int seed) {
    Map<Integer, String> map = seed % 2 == 0 ? new HashMap<>() : new TreeMap<>();
    for (int i = 0; i < 8; i++) map.put(OPERATORS[i % 4].applyAsInt(i + 4), Integer.toString(i));
    List<String> values = new ArrayList<>(map.values());
    synchronized (values) {
      values.sort(null);
    }
    try {
      if (seed % 4 == 0) throw new IllegalStateException();
    } catch (IllegalStateException error) {
      values.clear();
    }
    sink = values;
  }

  static int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
  }
}
