import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Asks Sluice to import one item, then waits for the outcome and for the change. */
public final class ImportAndFollow {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final ObjectMapper JSON = new ObjectMapper();

  private ImportAndFollow() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    if (args.length != 3) {
      System.err.println("Usage: ImportAndFollow BROKERS TOPIC_PREFIX SOURCE");
      System.exit(2);
    }
    System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "error");
    String brokers = args[0];
    String prefix = args[1];
    String source = args[2];
    String id = UUID.randomUUID().toString();

    Map<String, Object> settings = Map.of("bootstrap.servers", brokers, "allow.auto.create.topics", false);
    try (Consumer<String, String> consumer =
        new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
      listen(consumer, prefix);
      request(brokers, prefix, source, id);
      follow(consumer, prefix, source, id);
    } catch (IllegalStateException | TimeoutException | ExecutionException failure) {
      System.err.println(failure.getMessage());
      System.exit(1);
    }
  }

  /** Starts at the end of both topics before the request goes out, so that no answer is missed. */
  private static void listen(Consumer<String, String> consumer, String prefix) {
    List<TopicPartition> partitions =
        Stream.of(prefix + "import-completed", prefix + "config-changed")
            .flatMap(topic -> consumer.partitionsFor(topic).stream())
            .map(partition -> new TopicPartition(partition.topic(), partition.partition()))
            .toList();
    if (partitions.isEmpty()) {
      throw new IllegalStateException("Sluice has no topics that start with \"" + prefix + "\"; check the prefix");
    }
    consumer.assign(partitions);
    consumer.endOffsets(partitions).forEach(consumer::seek);
  }

  private static void request(String brokers, String prefix, String source, String id)
      throws IOException, InterruptedException, ExecutionException {
    Map<String, String> item = Map.of("app", "billing", "env", "prod", "key", "pool.size", "value", "40");
    Map<String, Object> event =
        Map.of(
            "specversion", "1.0",
            "type", "sluice.import-requested.v1",
            "source", source,
            "id", id, // Sluice imports each (source, id) once, so sending it again is safe
            "data", Map.of("items", List.of(item)));
    // Keying by source keeps one sender's requests in order.
    ProducerRecord<String, String> record =
        new ProducerRecord<>(prefix + "import-requested", source, JSON.writeValueAsString(event));
    record.headers().add("content-type", "application/cloudevents+json".getBytes(StandardCharsets.UTF_8));
    try (Producer<String, String> producer =
        new KafkaProducer<>(Map.of("bootstrap.servers", brokers), new StringSerializer(), new StringSerializer())) {
      producer.send(record).get();
    }
    System.out.println("import-requested id=" + id);
  }

  private static void follow(Consumer<String, String> consumer, String prefix, String source, String id)
      throws IOException {
    // Nothing orders one topic against another: the change may come before the outcome that names its import.
    Map<String, JsonNode> changes = new HashMap<>();
    String importId = null;
    for (Instant deadline = Instant.now().plus(PATIENCE); !changes.containsKey(importId); ) {
      if (Instant.now().isAfter(deadline)) {
        throw new IllegalStateException("No answer in " + PATIENCE.toSeconds() + " s; are Sluice's services running?");
      }
      for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofMillis(500))) {
        JsonNode data = JSON.readTree(record.value()).path("data");
        if (record.topic().equals(prefix + "config-changed")) {
          changes.put(data.path("importId").asText(), data);
        } else if (importId == null
            && data.at("/request/source").asText().equals(source)
            && data.at("/request/id").asText().equals(id)) {
          importId = data.path("id").asText();
          String status = data.path("status").asText();
          System.out.println("import-completed request=" + id + " import=" + importId + " status=" + status);
          if (!status.equals("SUCCESS")) {
            throw new IllegalStateException(data.path("errorMessage").asText() + " " + data.path("errors"));
          }
          if (data.at("/counts/unchanged").asInt() == 1) {
            System.out.println("The item already had this value, so no config-changed follows.");
            return;
          }
        }
      }
    }
    JsonNode change = changes.get(importId);
    System.out.println(
        "config-changed import=" + importId + " revision=" + change.path("revision") + " changes=" + change.path("changes"));
  }
}
