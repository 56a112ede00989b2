import com.alibaba.nacos.api.NacosFactory;
import com.alibaba.nacos.api.config.ConfigService;
import com.alibaba.nacos.api.config.listener.AbstractListener;
import com.alibaba.nacos.api.exception.NacosException;
import java.util.Properties;

/** Prints the data id billing.properties, and each change to it. Its arguments are an address and a password. */
public class Follow {
  private static final String DATA_ID = "billing.properties";
  private static final String GROUP = "DEFAULT_GROUP";

  public static void main(String[] args) throws NacosException, InterruptedException {
    Properties settings = new Properties();
    settings.put("serverAddr", args[0]);
    settings.put("username", "any");
    settings.put("password", args[1]);
    ConfigService nacos = NacosFactory.createConfigService(settings);
    System.out.println("published " + publishes(nacos));
    print(nacos.getConfigAndSignListener(DATA_ID, GROUP, 20_000, new AbstractListener() {
      @Override
      public void receiveConfigInfo(String text) {
        print(text);
      }
    }));
    Thread.currentThread().join();
  }

  /** Only 1.x throws when it is refused. */
  private static boolean publishes(ConfigService nacos) {
    try {
      return nacos.publishConfig(DATA_ID, GROUP, "a=published");
    } catch (NacosException refusal) {
      return false;
    }
  }

  private static void print(String text) {
    System.out.println("has [" + (text == null ? "" : text.strip()) + "]");
  }
}
