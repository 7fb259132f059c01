import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandles;
import java.util.StringJoiner;
import java.util.concurrent.locks.LockSupport;

/** Parks a thread in a comparator that C's qsort calls, and prints its stack. Java 22. */
public class Upcall {
  public static void main(String[] args) throws Exception {
    Thread thread = Thread.ofPlatform().name("sorting").daemon().start(Upcall::sort);
    while (thread.getState() != Thread.State.WAITING) Thread.sleep(2);
    StringJoiner stack = new StringJoiner("|");
    for (StackTraceElement frame : thread.getStackTrace()) {
      int line = Math.max(frame.getLineNumber(), 0);
      stack.add(frame.getClassName() + "." + frame.getMethodName() + ":" + line);
    }
    System.out.println("stack.sorting=" + stack);
    System.out.println("state.sorting=" + thread.getState());
    System.out.println("READY");
    while (System.in.read() >= 0) {}
  }

  static void sort() {
    Linker linker = Linker.nativeLinker();
    ValueLayout pointer = ValueLayout.ADDRESS;
    ValueLayout size = ValueLayout.JAVA_LONG;
    FunctionDescriptor comparator = FunctionDescriptor.of(ValueLayout.JAVA_INT, pointer, pointer);
    try {
      MemorySegment callback = linker.upcallStub(
          MethodHandles.lookup().findStatic(Upcall.class, "compare", comparator.toMethodType()),
          comparator, Arena.global());
      linker.downcallHandle(linker.defaultLookup().find("qsort").orElseThrow(),
              FunctionDescriptor.ofVoid(pointer, size, size, pointer))
          .invokeExact(Arena.global().allocate(16), 2L, 8L, callback);
    } catch (Throwable error) {
      error.printStackTrace();
      System.exit(1);
    }
  }

  static int compare(MemorySegment left, MemorySegment right) {
    while (true) LockSupport.park();
  }
}
