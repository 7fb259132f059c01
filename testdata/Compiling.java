import com.sun.source.util.JavacTask;
import com.sun.source.util.TaskEvent;
import com.sun.source.util.TaskListener;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.*;
import java.util.List;
import java.util.stream.Collectors;
import javax.tools.*;

/**
 * A real application: javac, compiling its own sources from the folder that is the argument. It
 * stops in the middle, with its trees and symbol tables in the heap. Needs JDK 17.
 */
public class Compiling {
  static final int CLASSES_BEFORE_PAUSE = 150;

  public static void main(String[] arguments) throws IOException {
    Path root = Path.of(arguments[0]);
    List<Path> sources =
        Files.walk(root.resolve("com")).filter(Files::isRegularFile).collect(Collectors.toList());
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    StandardJavaFileManager files = compiler.getStandardFileManager(null, null, null);
    List<String> options =
        List.of("--patch-module", "jdk.compiler=" + root, "-d", "out", "-proc:none", "-nowarn",
            "-XDcompilePolicy=simple");
    Iterable<? extends JavaFileObject> units = files.getJavaFileObjectsFromPaths(sources);
    JavacTask task = (JavacTask) compiler.getTask(null, files, null, options, null, units);
    task.addTaskListener(new Pause());
    task.call();
  }

  static class Pause implements TaskListener {
    int analysed;

    @Override
    public void started(TaskEvent event) {
      if (event.getKind() != TaskEvent.Kind.ANALYZE || ++analysed != CLASSES_BEFORE_PAUSE) return;
      System.out.println("READY");
      try {
        System.in.read();
      } catch (IOException failure) {
        throw new UncheckedIOException(failure);
      }
    }
  }
}
