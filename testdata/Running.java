import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntUnaryOperator;

/**
 * Keeps threads busy, so that a dump catches them in prologues, stubs and leaf routines. Each is
 * named after the method that it calls from loop(). The argument is how many of each to start.
 * Any input causes an OutOfMemoryError.
 */
public class Running {
  static final int WARM = 20_000;
  static final AtomicInteger warm = new AtomicInteger();
  static final IntUnaryOperator[] operators = {x -> x + 1, x -> x * 3, x -> x ^ 5, x -> -x};
  static final byte[] source = new byte[4096];
  static volatile boolean released;
  static volatile Object sink;

  public static void main(String[] args) throws Exception {
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < Integer.parseInt(args[0]); i++) {
      threads.add(new Thread(() -> loop(Running::recurse), "recurse-" + i));
      threads.add(new Thread(() -> loop(Running::dispatch), "dispatch-" + i));
      threads.add(new Thread(() -> loop(Running::copy), "copy-" + i));
      threads.add(new Thread(() -> loop(Running::calculate), "calculate-" + i));
      threads.add(new Thread(() -> loop(Running::clock), "clock-" + i));
      threads.add(new Thread(() -> loop(Running::lookUp), "lookUp-" + i));
    }
    for (Thread thread : threads) {
      thread.setDaemon(true);
      int before = warm.get();
      thread.start();
      while (warm.get() == before) Thread.sleep(1);
    }
    synchronized (warm) {
      released = true;
      warm.notifyAll();
    }
    while (warm.get() < 2 * threads.size()) Thread.sleep(1);
    System.out.println("READY");
    while (System.in.read() >= 0) sink = new long[1 << 28];
  }

  static void loop(IntUnaryOperator work) {
    repeat(work, WARM);
    warm.incrementAndGet();
    synchronized (warm) {
      try {
        while (!released) warm.wait();
      } catch (InterruptedException error) {
        return;
      }
    }
    repeat(work, 100);
    warm.incrementAndGet();
    while (true) repeat(work, WARM);
  }

  static void repeat(IntUnaryOperator work, int count) {
    int value = 0;
    for (int i = 0; i < count; i++) value += work.applyAsInt(i);
    if (value == 42) sink = work;
  }

  static int recurse(int number) {
    return fibonacci(5 + (number & 1));
  }

  static int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
  }

  static int dispatch(int number) {
    for (IntUnaryOperator operator : operators) number = operator.applyAsInt(number);
    return number;
  }

  static int copy(int number) {
    System.arraycopy(source, number & 7, source, 2048, 2000);
    return source[2048];
  }

  static int calculate(int number) {
    return (int) (Math.sin(number) + Math.pow(number, 1.5) + number % 3.3);
  }

  static int clock(int number) {
    return (int) System.nanoTime();
  }

  static final Map<Integer, String> names = new HashMap<>();

  static int lookUp(int number) {
    return names.getOrDefault(number & 63, "none").length();
  }
}
