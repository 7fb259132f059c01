import java.io.File;
import java.util.*;
import org.graalvm.visualvm.lib.jfluid.heap.*;

/** Prints what VisualVM's reader finds in an HPROF file of Leak.java's heap. */
public class ReadHprof {
  public static void main(String[] arguments) throws Exception {
    Heap heap = HeapFactory.createHeap(new File(arguments[0]));
    Map<String, Integer> counts = new TreeMap<>();
    for (JavaClass each : heap.getAllClasses()) {
      counts.merge(each.getName(), each.getInstancesCount(), Integer::sum);
    }
    counts.forEach((name, count) -> fact("count." + name, count));

    JavaClass leak = heap.getJavaClassByName("Leak");
    Instance cache = (Instance) leak.getValueOfStaticField("CACHE");
    fact("links", leak.getValueOfStaticField("LINKS"));
    fact("cache.class", cache.getJavaClass().getName());
    fact("cache.size", cache.getValueOfField("size"));
    long ids = 0;
    for (Instance session : heap.getJavaClassByName("Leak$Session").getInstances()) {
      ids += (Integer) session.getValueOfField("id");
    }
    fact("session.ids", ids);
    Instance secret = (Instance) leak.getValueOfStaticField("SECRET");
    fact("secret.elements", ((PrimitiveArrayInstance) secret.getValueOfField("value")).getValues());

    Instance local = heap.getJavaClassByName("Leak$OnlyLocal").getInstances().get(0);
    for (GCRoot root : heap.getGCRoots(local)) {
      JavaFrameGCRoot frame = (JavaFrameGCRoot) root;
      fact("local.frame", frame.getThreadGCRoot().getStackTrace()[frame.getFrameNumber()]);
    }
    for (GCRoot root : heap.getGCRoots()) {
      if (root instanceof ThreadObjectGCRoot) ((ThreadObjectGCRoot) root).getStackTrace();
    }
    fact("cache.reachable", cache.getNearestGCRootPointer() != null);
    fact("cache.retained", cache.getRetainedSize());
    fact("chain.retained", ((Instance) leak.getValueOfStaticField("chain")).getRetainedSize());
  }

  static void fact(String key, Object value) {
    System.out.println(key + "=" + value);
  }
}
