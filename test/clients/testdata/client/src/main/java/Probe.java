import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;

/**
 * Starts an empty Spring Boot application for each list of arguments in the JSON file args[0], and writes what each
 * one saw to args[1].
 */
public class Probe {
  /**
   * The properties under "t.", the list t.hosts and the keys of the map t.routes as a bean would get them, and why it
   * did not start, if it did not.
   */
  public record Seen(Map<String, String> properties, List<String> hosts, List<String> routes, String failure) {}

  public static void main(String[] args) throws Exception {
    ObjectMapper json = new ObjectMapper();
    List<Seen> seen = new ArrayList<>();
    for (String[] arguments : json.readValue(new File(args[0]), String[][].class)) {
      seen.add(start(arguments));
    }
    json.writeValue(new File(args[1]), seen);
  }

  private static Seen start(String[] arguments) {
    SpringApplication application = new SpringApplication(Probe.class);
    application.setWebApplicationType(WebApplicationType.NONE);
    try (var context = application.run(arguments)) {
      return look(context.getEnvironment());
    } catch (RuntimeException failure) {
      StringBuilder causes = new StringBuilder();
      for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
        causes.append(cause).append('\n');
      }
      return new Seen(null, null, null, causes.toString());
    }
  }

  private static Seen look(ConfigurableEnvironment environment) {
    Map<String, String> properties = new TreeMap<>();
    for (PropertySource<?> source : environment.getPropertySources()) {
      if (source instanceof EnumerablePropertySource<?> listed) {
        for (String name : listed.getPropertyNames()) {
          if (name.startsWith("t.")) {
            properties.put(name, environment.getProperty(name));
          }
        }
      }
    }
    List<String> hosts = Binder.get(environment).bind("t.hosts", Bindable.listOf(String.class)).orElse(List.of());
    Map<String, String> routes =
        Binder.get(environment).bind("t.routes", Bindable.mapOf(String.class, String.class)).orElse(Map.of());
    return new Seen(properties, hosts, routes.isEmpty() ? null : List.copyOf(routes.keySet()), null);
  }
}
