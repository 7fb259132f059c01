import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Keeps each line of its input in another form. They are no constants of this class. */
public class Secrets {
    static String text;
    static byte[] bytes;
    static char[] characters;
    static Exception failure;
    static StringBuilder builder;
    static final List<Object> LIST = new ArrayList<>();
    static final Map<Object, Object> MAP = new HashMap<>();

    public static void main(String[] args) throws Exception {
        java.util.Scanner input = new java.util.Scanner(System.in);
        System.out.println("READY");
        String local = text = input.nextLine();
        bytes = input.nextLine().getBytes(StandardCharsets.US_ASCII);
        characters = input.nextLine().toCharArray();
        failure = new IllegalStateException(input.nextLine());
        builder = new StringBuilder(text);
        for (int i = 0; i < 20000; i++) LIST.add(new String(text.toCharArray()));
        MAP.put(text, bytes);
        System.out.println("READY");
        try {
            throw failure;
        } catch (IllegalStateException caught) {
            System.out.println("THROWN");
        }
        System.in.read();
        System.out.println(local);
    }
}
