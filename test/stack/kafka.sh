# shellcheck shell=bash disable=SC2154 # stack.sh sets here, dir and tools
# Installs and configures Apache Kafka as one KRaft node. STACK_KAFKA_SETTINGS holds more lines for its settings.

# Sets jars to the folder that holds Kafka and its dependencies.
kafka_install() {
  local version=${STACK_KAFKA_VERSION:-4.1.1} major
  jars=$tools/kafka-$version
  need java "Kafka needs Java 17 or later"
  need openssl "it makes the certificate of Kafka's TLS listener"
  major=$(java -version 2>&1 | sed -nE 's/.* version "([0-9]+).*/\1/p')
  ((${major:-0} >= 17)) || die "Kafka needs Java 17 or later, and the java on PATH is ${major:-not working}"
  [[ -d $jars ]] && return
  need mvn "Apache Maven fetches Kafka"
  echo "Installing Kafka $version into $jars"
  logged "$jars.log" mvn --batch-mode --file "$here/pom.xml" -Dkafka.version="$version" -DoutputDirectory="$jars.$$" \
    org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies
  mv "$jars.$$" "$jars"
}

kafka_configure() {
  local home=$dir/kafka port=${STACK_KAFKA_PORT:-19092} password
  local controller=${STACK_KAFKA_CONTROLLER_PORT:-$((port + 1))} secure=${STACK_KAFKA_SECURE_PORT:-$((port + 2))}
  local advertised=${STACK_KAFKA_ADVERTISED_PORT:-$port}
  # One collector thread and the quick compiler only: the tests need the cores more than the broker does.
  local java=(java -Xms128m -Xmx768m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -cp "$jars/*"
    -Dorg.slf4j.simpleLogger.defaultLogLevel=warn -Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info
    -Dorg.slf4j.simpleLogger.showDateTime=true -Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS)
  password=$(secret kafka)

  # One self-signed certificate serves as the authority, the broker's identity and the client's.
  if [[ ! -f $home/keystore.pem ]]; then
    logged "$home/log" openssl req -x509 -newkey rsa:2048 -nodes -days 3650 -subj /CN=sluice-stack \
      -addext subjectAltName=IP:127.0.0.1 -keyout "$home/key.pem" -out "$home/cert.pem"
    cat "$home/key.pem" "$home/cert.pem" >"$home/keystore.pem"
  fi

  local scram="org.apache.kafka.common.security.scram.ScramLoginModule required;"
  cat >"$home/settings" <<EOF
process.roles=broker,controller
node.id=1
controller.quorum.voters=1@127.0.0.1:$controller
controller.listener.names=CONTROLLER
inter.broker.listener.name=PLAINTEXT
listeners=PLAINTEXT://127.0.0.1:$port,CONTROLLER://127.0.0.1:$controller,SECURE://127.0.0.1:$secure
advertised.listeners=PLAINTEXT://127.0.0.1:$advertised,SECURE://127.0.0.1:$secure
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SECURE:SASL_SSL
log.dirs=$home/data
auto.create.topics.enable=false
group.initial.rebalance.delay.ms=0
offsets.topic.num.partitions=2
offsets.topic.replication.factor=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
share.coordinator.state.topic.replication.factor=1
share.coordinator.state.topic.min.isr=1
num.network.threads=2
num.io.threads=4
log.cleaner.dedupe.buffer.size=16777216
log.segment.delete.delay.ms=1000
ssl.keystore.type=PEM
ssl.keystore.location=$home/keystore.pem
ssl.truststore.type=PEM
ssl.truststore.location=$home/cert.pem
listener.name.secure.ssl.client.auth=required
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512
listener.name.secure.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_sluice="$password";
listener.name.secure.scram-sha-256.sasl.jaas.config=$scram
listener.name.secure.scram-sha-512.sasl.jaas.config=$scram
${STACK_KAFKA_SETTINGS:-}
EOF
  if [[ ! -f $home/data/meta.properties ]]; then
    logged "$home/log" "${java[@]}" kafka.tools.StorageTool format --config "$home/settings" \
      --cluster-id c2x1aWNlLWxvY2FsLXN0aw \
      --add-scram "SCRAM-SHA-256=[name=sluice,password=$password]" \
      --add-scram "SCRAM-SHA-512=[name=sluice,password=$password]"
  fi
  remember kafka "${java[@]}" kafka.Kafka "$home/settings"

  exports SLUICE_KAFKA_BROKERS "127.0.0.1:$advertised" \
    STACK_KAFKA_DIRECT_BROKERS "127.0.0.1:$port" \
    STACK_KAFKA_CLASSPATH "$jars/*" \
    STACK_KAFKA_SECURE_BROKERS "127.0.0.1:$secure" \
    STACK_KAFKA_CERT_FILE "$home/cert.pem" \
    STACK_KAFKA_KEY_FILE "$home/key.pem" \
    STACK_KAFKA_USERNAME sluice \
    STACK_KAFKA_PASSWORD "$password" >"$home/env"
}
