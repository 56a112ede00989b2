package example;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Shows the pool's size, as it is now, at /pool. */
@SpringBootApplication
@EnableConfigurationProperties(Pool.class)
@RestController
public class Billing {
  private final Pool pool;

  Billing(Pool pool) {
    this.pool = pool;
  }

  @GetMapping("/pool")
  String pool() {
    return "pool.size is " + pool.getSize() + "\n";
  }

  public static void main(String[] args) {
    SpringApplication.run(Billing.class, args);
  }
}
