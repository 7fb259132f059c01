import java.io.DataInputStream;
import java.io.InputStream;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.locks.LockSupport;

/** Parks one thread in a method, redefines it, and parks another. It is its own -javaagent. */
public class Redefined {
  static Instrumentation instrumentation;

  static class Version1 {
    static void rest(String name) {
      String first = name;
      park(first, new Throwable());
    }
  }

  static class Version2 {
    static void rest(String name) {
      int unused = name.length();
      String second = name;
      park(second, new Throwable());
    }
  }

  public static void premain(String options, Instrumentation given) {
    instrumentation = given;
  }

  public static void main(String[] args) throws Exception {
    plant("before");
    InputStream stream = Redefined.class.getResourceAsStream("Redefined$Version2.class");
    byte[] bytes = new byte[stream.available()];
    new DataInputStream(stream).readFully(bytes);
    String renamed = new String(bytes, StandardCharsets.ISO_8859_1).replace("Version2", "Version1");
    instrumentation.redefineClasses(
        new ClassDefinition(Version1.class, renamed.getBytes(StandardCharsets.ISO_8859_1)));
    plant("after");
    System.out.println("READY");
    while (System.in.read() >= 0) {}
  }

  static void plant(String name) throws InterruptedException {
    Thread thread = new Thread(() -> Version1.rest(name), name);
    thread.setDaemon(true);
    thread.start();
    while (thread.getState() != Thread.State.WAITING) Thread.sleep(2);
  }

  static void park(String name, Throwable here) {
    System.out.println("line." + name + "=" + here.getStackTrace()[0].getLineNumber());
    while (true) LockSupport.park();
  }
}
