package example;

import org.springframework.boot.context.properties.ConfigurationProperties;

/** Spring binds this bean again on each refresh. That needs setters, so it cannot be a record. */
@ConfigurationProperties("pool")
public class Pool {
  private volatile int size;

  public int getSize() {
    return size;
  }

  public void setSize(int size) {
    this.size = size;
  }
}
