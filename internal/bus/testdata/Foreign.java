import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;

/** Does for the Go tests what only Apache's own client can: BROKERS TOPIC ACTION ARGUMENT... */
public final class Foreign {
  private Foreign() {}

  public static void main(String[] args) throws Exception {
    Properties settings = new Properties();
    settings.put("bootstrap.servers", args[0]);
    String topic = args[1];
    switch (args[2]) {
      case "send-keys" -> { // each line of standard input is a key
        String[] keys = new String(System.in.readAllBytes(), "UTF-8").split("\n");
        settings.put("compression.type", "lz4");
        try (KafkaProducer<String, String> producer = producer(settings)) {
          for (String key : keys) {
            producer.send(new ProducerRecord<>(topic, key, "java")).get();
          }
        }
      }
      case "send-in-transaction" -> {
        settings.put("transactional.id", topic);
        try (KafkaProducer<String, String> producer = producer(settings)) {
          producer.initTransactions();
          producer.beginTransaction();
          producer.send(new ProducerRecord<>(topic, args[3]));
          producer.commitTransaction();
        }
      }
      case "interleave" -> { // each argument is PRODUCER:STEP, and a step is begin, commit, abort, large or a value
        Map<String, KafkaProducer<String, String>> producers = new HashMap<>();
        for (String step : Arrays.copyOfRange(args, 3, args.length)) {
          String[] parts = step.split(":", 2);
          KafkaProducer<String, String> producer = producers.computeIfAbsent(parts[0], name -> {
            settings.put("transactional.id", topic + name);
            KafkaProducer<String, String> made = producer(settings);
            made.initTransactions();
            return made;
          });
          switch (parts[1]) {
            case "begin" -> producer.beginTransaction();
            case "commit" -> producer.commitTransaction();
            case "abort" -> producer.abortTransaction();
            case "large" -> producer.send(new ProducerRecord<>(topic, "x".repeat(700_000))).get();
            default -> producer.send(new ProducerRecord<>(topic, parts[1])).get();
          }
        }
        producers.values().forEach(KafkaProducer::close);
      }
      case "delete-before" -> {
        try (Admin admin = Admin.create(settings)) {
          RecordsToDelete records = RecordsToDelete.beforeOffset(Long.parseLong(args[3]));
          admin.deleteRecords(Map.of(new TopicPartition(topic, 0), records)).all().get();
        }
      }
      default -> throw new IllegalArgumentException("unknown action " + args[2]);
    }
  }

  private static KafkaProducer<String, String> producer(Properties settings) {
    return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
  }
}
