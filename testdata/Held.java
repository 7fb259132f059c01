import java.lang.ref.WeakReference;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/**
 * Keeps one object of each nested class alive in one way only, and drops the Dead ones. Its
 * argument, if any, is the library built from held.c. With -Xbatch its hot methods are compiled.
 */
public class Held {
  static final int HOT = 30_000;
  static volatile int counted;
  static volatile boolean arrived;
  static volatile Object escaped;
  static WeakReference<Object> weak;

  static class InLocal {}

  static class OnOperandStack {}

  static class InCompiledFrame {}

  static class InInlinedFrame {}

  static class LockedOnly {}

  static class LockedInCompiledFrame {}

  static class JniGlobal {}

  static class JniLocal {}

  static class JniLocalOfOuterFrame {}

  static class LockedByJni {}

  static class DeadJniWeak {}

  static class DeadInReusedSlot {}

  static class DeadOnOnePath {}

  static class DeadWeak {}

  static class AwaitingFinalizer {
    @Override
    protected void finalize() {
      escaped = null;
    }
  }

  static class BlockingFinalizer {
    static final CountDownLatch started = new CountDownLatch(1);

    @Override
    protected void finalize() {
      started.countDown();
      parkForEver();
    }
  }

  /** Makes the Jni objects, and then calls parkForEver(). */
  static native void holdInNativeCode();

  public static void main(String[] args) throws Exception {
    new BlockingFinalizer();
    do System.gc();
    while (!BlockingFinalizer.started.await(50, java.util.concurrent.TimeUnit.MILLISECONDS));
    new AwaitingFinalizer();
    System.gc();

    plant("local", () -> local(new InLocal(), 1234567890123L, -7));
    plant("operand", () -> pair(new OnOperandStack(), parkForEver()));
    plant("reused", Held::reuseSlot);
    plant("merged", () -> mergePaths(true));
    plant("locked", Held::lockOnly);
    if (args.length > 0) {
      System.load(args[0]);
      plant("jni", Held::holdInNativeCode);
    }
    plant("compiled", Held::warmUp);
    Supplier<String> constant = () -> "only a constant pool holds this";
    constant.get();
    weak = new WeakReference<>(new DeadWeak());
    System.out.println("READY");
    while (System.in.read() >= 0) {}
  }

  static void plant(String name, Runnable body) throws InterruptedException {
    arrived = false;
    Thread thread = new Thread(body, name);
    thread.setDaemon(true);
    thread.start();
    while (!arrived || thread.getState() != Thread.State.WAITING) Thread.sleep(2);
  }

  static int parkForEver() {
    arrived = true;
    while (true) LockSupport.park();
  }

  static void local(InLocal kept, long wide, int narrow) {
    parkForEver();
    escaped = kept;
  }

  static void pair(Object first, int second) {}

  static void reuseSlot() {
    {
      Object dropped = new DeadInReusedSlot();
    }
    int number = 1;
    parkForEver();
  }

  /** The slot still has the address, but is a reference on only one of the paths to the call. */
  static void mergePaths(boolean taken) {
    if (taken) {
      Object dropped = new DeadOnOnePath();
    }
    parkForEver();
  }

  static void lockOnly() {
    synchronized (new LockedOnly()) {
      parkForEver();
    }
  }

  /** The last call takes the same branches as the warm ones, so it stays in compiled code. */
  static void warmUp() {
    for (int i = 0; i < HOT; i++) {
      LockSupport.unpark(Thread.currentThread());
      compiled(i);
    }
    escaped = null;
    arrived = true;
    while (true) compiled(424242);
  }

  static <T> T escape(T object) {
    escaped = object;
    escaped = null;
    return object;
  }

  static void compiled(int number) {
    InCompiledFrame kept = escape(new InCompiledFrame());
    synchronized (escape(new LockedInCompiledFrame())) {
      inlined();
    }
    escape(kept);
    counted = number;
  }

  static void inlined() {
    InInlinedFrame inner = escape(new InInlinedFrame());
    LockSupport.park();
    escape(inner);
  }
}
