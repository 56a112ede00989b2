import com.ctrip.framework.apollo.Config;
import com.ctrip.framework.apollo.ConfigService;

/** Prints pool.size, and prints it again at each change. It uses nothing but Apollo's own client. */
public final class Follow {
  private Follow() {}

  public static void main(String[] args) throws InterruptedException {
    Config config = ConfigService.getAppConfig();
    config.addChangeListener(event -> print(config));
    print(config);
    Thread.currentThread().join();
  }

  private static void print(Config config) {
    System.out.println("pool.size=" + config.getProperty("pool.size", "unset") + " from " + config.getSourceType());
  }
}
