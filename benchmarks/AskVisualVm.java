import java.io.File;
import org.graalvm.visualvm.lib.jfluid.heap.*;

/** Does with VisualVM's heap library what `jddr histo` or `jddr leaks` does. */
public class AskVisualVm {
  public static void main(String[] arguments) throws Exception {
    Heap heap = HeapFactory.createHeap(new File(arguments[0]));
    if (arguments[1].equals("histo")) {
      for (JavaClass each : heap.getAllClasses()) {
        System.out.println(each.getName() + " " + each.getInstancesCount() + " " + each.getAllInstancesSize());
      }
      return;
    }
    for (Instance each : heap.getBiggestObjectsByRetainedSize(10)) {
      System.out.println(each.getRetainedSize() + " " + each.getNearestGCRootPointer());
    }
  }
}
