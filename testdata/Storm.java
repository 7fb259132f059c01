import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CountDownLatch;

/** Allocates, loads classes, compiles and collects without rest, around some state that stays. */
public class Storm {
  static final int KEPT = 20_011;

  static class Kept {
    Object young;
  }

  static class OnlyLocal {}

  /** Each loader has a copy of its own, which is run until it is compiled. */
  public static class Guest {
    public static int run(int rounds) {
      int sum = 0;
      for (int i = 0; i < rounds; i++) sum += new int[] {i, sum}[i & 1] % 7;
      return sum;
    }
  }

  static class Definer extends ClassLoader {
    Class<?> define(byte[] code) {
      return defineClass("Storm$Guest", code, 0, code.length);
    }
  }

  interface Work {
    void run() throws Exception;
  }

  static final Kept[] kept = new Kept[KEPT];
  static final CountDownLatch started = new CountDownLatch(4);
  static volatile Object sink;

  static void allocate() {
    Random random = new Random(1);
    while (true) {
      Map<Integer, List<String>> map = new HashMap<>();
      for (int i = 0; i < 20; i++) map.computeIfAbsent(i % 5, key -> new ArrayList<>()).add("n" + i);
      kept[random.nextInt(KEPT)].young = map.get(0);
      sink = new byte[random.nextInt(100) == 0 ? 600_000 : random.nextInt(2000)];
    }
  }

  static void load() throws Exception {
    ByteArrayOutputStream code = new ByteArrayOutputStream();
    try (InputStream in = Storm.class.getResourceAsStream("Storm$Guest.class")) {
      for (int each; (each = in.read()) >= 0; ) code.write(each);
    }
    while (true) {
      Method run = new Definer().define(code.toByteArray()).getMethod("run", int.class);
      for (int i = 0; i < 30; i++) sink = run.invoke(null, 3000);
    }
  }

  static void collect() throws InterruptedException {
    while (true) {
      Thread.sleep(150);
      System.gc();
    }
  }

  static void hold() throws InterruptedException {
    OnlyLocal local = new OnlyLocal();
    started.countDown();
    Thread.sleep(Long.MAX_VALUE);
    sink = local;
  }

  static void start(String name, Work work) {
    new Thread(name) {
      @Override
      public void run() {
        try {
          if (!name.equals("hold")) started.countDown();
          work.run();
        } catch (Exception error) {
          error.printStackTrace();
          System.exit(1);
        }
      }
    }.start();
  }

  public static void main(String[] arguments) throws Exception {
    for (int i = 0; i < KEPT; i++) kept[i] = new Kept();
    start("hold", Storm::hold);
    start("allocate", Storm::allocate);
    start("load", Storm::load);
    start("collect", Storm::collect);
    started.await();
    System.out.println("count.Storm$Kept=" + KEPT);
    System.out.println("count.Storm$OnlyLocal=1");
    System.out.println("READY");
    while (System.in.read() >= 0) {}
  }
}
