import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.Properties;

/** Reads properties from standard input, and prints each key and value in hexadecimal UTF-8. */
public final class ReadProperties {
  private ReadProperties() {}

  public static void main(String[] args) throws IOException {
    Properties properties = new Properties();
    properties.load(System.in);
    for (String key : properties.stringPropertyNames()) {
      System.out.println(hex(key) + "=" + hex(properties.getProperty(key)));
    }
  }

  private static String hex(String text) {
    return HexFormat.of().formatHex(text.getBytes(StandardCharsets.UTF_8));
  }
}
