import java.lang.instrument.Instrumentation;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.locks.LockSupport;

/**
 * Stops threads where compiled code has called into the VM: resolving a call or a field, or
 * waiting for a monitor. Each holds a Kept that nothing else refers to. Methods named compiled* are
 * meant to be compiled before they first run, while what they refer to is still unresolved:
 * -Xjit:disableAsyncCompilation,{Transitions*.compiled*}(count=0). As its own agent, the program
 * then redefines itself.
 */
public class Transitions {
  static final List<Thread> planted = new ArrayList<>();
  static final Object GATE = new Object();
  static final int[] ARRAY_LOCK = new int[1];
  static final Object SIGNAL = new Object();
  static volatile boolean arrived;
  static volatile Object sink;
  static Instrumentation agent;

  static class Kept {
    final int id;

    Kept(int id) {
      this.id = id;
    }
  }

  static class Dropped {}

  static class Box {
    Object content;
  }

  static class Guarded {
    synchronized void interpretedEnter(Kept kept) {
      sink = kept;
    }

    synchronized void compiledEnter(Kept kept) {
      sink = kept;
    }
  }

  static class SlowCallee {
    static {
      parkForEver();
    }

    static void call(long a, Kept b, double c, int d, Object e, Kept f) {
      sink = b;
    }
  }

  static class SlowField {
    static int value = parkForEver();
  }

  static class SlowObject {
    static {
      parkForEver();
    }
  }

  public static void premain(String options, Instrumentation instrumentation) {
    agent = instrumentation;
  }

  public static void main(String[] args) throws Exception {
    Guarded guarded = new Guarded();
    plant("static-resolve", () -> compiledCall(new Kept(1), new Kept(2)));
    plant("data-resolve", () -> compiledRead(new Kept(3)));
    plant("new-resolve", () -> compiledNew(new Kept(4)));
    plant("compiled-holder", () -> compiledHold(guarded, new Kept(5)));
    plant("compiled-blocked", () -> compiledBlock(new Kept(6)));
    plant("interpreted-method-blocked", () -> arrive(guarded).interpretedEnter(new Kept(7)));
    plant("compiled-method-blocked", () -> arrive(guarded).compiledEnter(new Kept(8)));
    plant("operands", () -> pair(new Kept(9), 7L, parkForEver()));
    plant("boxed", () -> compiledBox(new Kept(10)));
    plant("dead-local", Transitions::dropLocal);
    plant("handler-local", () -> keepForHandler(new Kept(11)));
    plant("array-holder", Transitions::holdArrayThrice);
    plant("notified", Transitions::awaitSignal);
    plant("notifier", Transitions::notifyAndKeep);
    if (agent != null) agent.retransformClasses(Transitions.class, Guarded.class);

    for (Thread thread : planted) {
      StringJoiner stack = new StringJoiner("|");
      for (StackTraceElement frame : thread.getStackTrace()) {
        int line = Math.max(frame.getLineNumber(), 0);
        stack.add(frame.getClassName() + "." + frame.getMethodName() + ":" + line);
      }
      System.out.println("stack." + thread.getName() + "=" + stack);
      System.out.println("state." + thread.getName() + "=" + thread.getState());
    }
    System.out.println("kept=11");
    for (int i = 0; i < 4; i++) {
      System.gc();
      System.runFinalization();
      Thread.sleep(20);
    }
    System.out.println("READY");
    while (System.in.read() >= 0) {}
  }

  /** Returns once the thread has stopped for good. */
  static void plant(String name, Runnable body) throws InterruptedException {
    arrived = false;
    Thread thread = new Thread(body, name);
    thread.setDaemon(true);
    thread.start();
    for (int still = 0; still < 3; Thread.sleep(2)) {
      still = arrived && thread.getState() != Thread.State.RUNNABLE ? still + 1 : 0;
    }
    planted.add(thread);
  }

  static <T> T arrive(T value) {
    arrived = true;
    return value;
  }

  static int parkForEver() {
    arrived = true;
    while (sink != planted) LockSupport.park();
    return 0;
  }

  static void compiledCall(Kept first, Kept second) {
    SlowCallee.call(1, first, 2, 3, null, second);
  }

  static void compiledRead(Kept kept) {
    if (SlowField.value == 0) sink = kept;
  }

  static void compiledNew(Kept kept) {
    sink = new SlowObject();
    sink = kept;
  }

  static void compiledHold(Guarded guarded, Kept kept) {
    synchronized (guarded) {
      synchronized (GATE) {
        parkForEver();
      }
    }
    sink = kept;
  }

  static void compiledBlock(Kept kept) {
    arrived = true;
    synchronized (GATE) {
      sink = kept;
    }
  }

  /** The compiler may keep the box in the frame. */
  static void compiledBox(Kept kept) {
    Box box = new Box();
    box.content = kept;
    parkForEver();
    sink = box.content;
  }

  static void pair(Kept kept, long number, int unused) {
    sink = kept;
  }

  static void dropLocal() {
    Object dropped = new Dropped();
    dropped.hashCode();
    parkForEver();
  }

  static void keepForHandler(Kept kept) {
    try {
      parkForEver();
    } catch (RuntimeException error) {
      sink = kept;
    }
  }

  static void holdArrayThrice() {
    synchronized (ARRAY_LOCK) {
      synchronized (ARRAY_LOCK) {
        synchronized (ARRAY_LOCK) {
          parkForEver();
        }
      }
    }
  }

  static void awaitSignal() {
    synchronized (SIGNAL) {
      try {
        arrive(SIGNAL).wait();
      } catch (InterruptedException error) {
        throw new IllegalStateException(error);
      }
    }
  }

  static void notifyAndKeep() {
    synchronized (SIGNAL) {
      SIGNAL.notify();
      parkForEver();
    }
  }
}
