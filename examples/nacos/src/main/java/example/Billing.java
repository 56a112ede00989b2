package example;

import com.alibaba.csp.sentinel.datasource.nacos.NacosDataSource;
import com.alibaba.csp.sentinel.property.SimplePropertyListener;
import com.alibaba.csp.sentinel.slots.block.flow.FlowRule;
import com.alibaba.csp.sentinel.slots.block.flow.FlowRuleManager;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.cloud.context.scope.refresh.RefreshScopeRefreshedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.core.env.Environment;

/** Prints its pool's settings and Sentinel's rules, at the start and at each change. */
@SpringBootApplication
public class Billing {
  record Pool(int size, String enabled, List<String> hosts, Map<String, String> routes) {}

  private final Environment environment;

  Billing(Environment environment) {
    this.environment = environment;
  }

  @EventListener({ApplicationReadyEvent.class, RefreshScopeRefreshedEvent.class})
  void printPool() {
    Pool pool = Binder.get(environment).bind("pool", Pool.class).get();
    System.out.printf("pool: size=%d enabled=%s hosts=%s routes=%s%n", pool.size, pool.enabled, pool.hosts, pool.routes);
  }

  @EventListener(ApplicationReadyEvent.class)
  void followRules() {
    Properties nacos = new Properties();
    nacos.put("serverAddr", environment.getRequiredProperty("spring.cloud.nacos.config.server-addr"));
    nacos.put("username", environment.getRequiredProperty("spring.cloud.nacos.config.username"));
    nacos.put("password", environment.getRequiredProperty("spring.cloud.nacos.config.password"));
    var rules = new NacosDataSource<>(nacos, "SENTINEL_GROUP", "billing-flow-rules.json", Billing::parseRules).getProperty();
    FlowRuleManager.register2Property(rules);
    rules.addListener(new SimplePropertyListener<>() {
      @Override
      public void configUpdate(List<FlowRule> loaded) {
        System.out.println("rules: " + loaded.stream().map(rule -> rule.getResource() + "=" + rule.getCount()).toList());
      }
    });
  }

  private static List<FlowRule> parseRules(String json) {
    try {
      return json == null ? List.of() : List.of(new ObjectMapper().readValue(json, FlowRule[].class));
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException("the rules are not Sentinel's", e);
    }
  }

  public static void main(String[] args) {
    SpringApplication.run(Billing.class, args);
  }
}
