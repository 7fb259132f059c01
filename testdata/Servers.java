import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.util.concurrent.DefaultEventExecutor;
import io.netty.util.internal.PlatformDependent;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import java.io.InputStream;
import java.nio.file.*;
import java.sql.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.zip.Deflater;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;

/** Plants the leak that its argument names in Tomcat, Netty or H2. It opens no socket. */
public class Servers {
  /** A web application that leaves something behind when it is stopped. */
  public static class Shop implements ServletContextListener {
    static final byte[] CATALOGUE = new byte[2 << 20];
    static final ThreadLocal<Object> CURRENT = new ThreadLocal<>();

    @Override
    public void contextInitialized(ServletContextEvent event) {
      String fault = event.getServletContext().getInitParameter("fault");
      if (fault.equals("thread-local")) CURRENT.set(this);
      if (fault.equals("hook")) Runtime.getRuntime().addShutdownHook(new Thread(this::poll));
      if (fault.equals("thread")) new Thread(this::poll, "price-poller").start();
    }

    void poll() {
      while (true) java.util.concurrent.locks.LockSupport.park();
    }
  }

  static class Order implements Runnable {
    final byte[] body = new byte[1000];

    @Override
    public void run() {}
  }

  static class Uploads {
    final List<ByteBuf> unreleased = new ArrayList<>();
    final List<Deflater> unclosed = new ArrayList<>();
  }

  static final ThreadLocal<Map<Integer, String>> ROWS = ThreadLocal.withInitial(HashMap::new);
  static Tomcat tomcat;
  static ExecutorService orders;
  static Uploads uploads;

  public static void main(String[] arguments) throws Exception {
    Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
      failure.printStackTrace();
      Runtime.getRuntime().halt(1); // The servers' threads would keep it running.
    });
    if (arguments[0].equals("redeploy")) redeploy();
    if (arguments[0].equals("sessions")) openSessions();
    if (arguments[0].equals("queue")) queueOrders();
    if (arguments[0].equals("thread-local")) cacheRows();
    if (arguments[0].equals("buffers")) keepBuffers();
    System.gc();
    System.out.println("READY");
    System.in.read();
  }

  static Context deploy(String fault) throws Exception {
    Path root = Paths.get("shop").toAbsolutePath();
    if (tomcat == null) {
      Path classes = Files.createDirectories(root.resolve("WEB-INF/classes"));
      try (InputStream shop = Servers.class.getResourceAsStream("Servers$Shop.class")) {
        Files.copy(shop, classes.resolve("Servers$Shop.class"));
      }
      tomcat = new Tomcat();
      tomcat.setSilent(true);
      tomcat.getHost().setAutoDeploy(false);
      tomcat.start();
    }
    Context context = new org.apache.catalina.core.StandardContext();
    context.setPath("/shop");
    context.setDocBase(root.toString());
    context.addLifecycleListener(new Tomcat.FixContextListener());
    context.addParameter("fault", fault);
    context.addApplicationListener("Servers$Shop");
    tomcat.getHost().addChild(context);
    return context;
  }

  static void redeploy() throws Exception {
    for (String fault : "thread-local thread hook thread-local thread hook none".split(" ")) {
      Context context = deploy(fault);
      tomcat.getHost().removeChild(context);
    }
  }

  static void openSessions() throws Exception {
    Context context = deploy("none");
    for (int i = 0; i < 10_000; i++)
      context.getManager().createSession("s" + i).getSession().setAttribute("cart", new byte[2000]);
  }

  static void queueOrders() {
    orders = new DefaultEventExecutor();
    orders.execute(new Semaphore(0)::acquireUninterruptibly);
    for (int i = 0; i < 20_000; i++) orders.execute(new Order());
  }

  static void cacheRows() throws Exception {
    Class.forName("org.h2.Driver");
    orders = Executors.newFixedThreadPool(12);
    Callable<Object> query = () -> {
      try (Connection database = DriverManager.getConnection("jdbc:h2:mem:")) {
        ResultSet rows = database.createStatement().executeQuery(
            "select x, repeat('r', 1000) || x from system_range(1, 1500)");
        while (rows.next()) ROWS.get().put(rows.getInt(1), rows.getString(2));
      }
      return null;
    };
    for (int i = 0; i < 12; i++) orders.submit(query).get();
  }

  static void keepBuffers() {
    uploads = new Uploads();
    for (int i = 0; i < 480; i++)
      uploads.unreleased.add(PooledByteBufAllocator.DEFAULT.directBuffer(64 << 10));
    for (int i = 0; i < 60; i++) uploads.unclosed.add(new Deflater());
    System.out.println("without_cleaner=" + PlatformDependent.useDirectBufferNoCleaner());
    System.out.println("direct=" + PooledByteBufAllocator.DEFAULT.metric().usedDirectMemory());
  }
}
