import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** Parks many threads, each with a stack of its own, and one at the end of a long recursion. */
public class Throng {
  static CountDownLatch parked;

  static void park() {
    parked.countDown();
    while (true) LockSupport.park();
  }

  /** The bits of `way` choose the calls. */
  static void wander(int way) {
    if (way == 1) park();
    if (way % 2 == 0) left(way / 2);
    right(way / 2);
  }

  static void left(int way) {
    wander(way);
  }

  static void right(int way) {
    wander(way);
  }

  static void descend(int depth) {
    if (depth == 0) park();
    descend(depth - 1);
  }

  public static void main(String[] arguments) throws Exception {
    int count = Integer.parseInt(arguments[0]);
    parked = new CountDownLatch(count + 1);
    new Thread(null, () -> descend(200_000), "deep", 64 << 20).start();
    for (int i = 0; i < count; i++) {
      int way = (1 << 20) + i;
      new Thread(null, () -> wander(way), "wanderer-" + i, 160 << 10).start();
    }
    parked.await();
    System.out.println("READY");
    while (System.in.read() >= 0) {}
  }
}
