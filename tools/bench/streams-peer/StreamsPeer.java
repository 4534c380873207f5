// Crosstalk's three stream jobs on real Kafka Streams, set up for speed: stores in memory, caches
// on, no repartitioning, a streaming JSON parser, large fetches, and a commit each second. Like
// ours, they are exactly once and survive a restart.
//
// Usage: StreamsPeer BROKERS JOB INPUT RECORDS WINDOW_MS GRACE_MS OUTPUT...
//
// It reads RECORDS records once for each OUTPUT, in one JVM, and prints a line for each round:
// its CPU seconds from the first record to the last commit, and what they would be at the pace of
// its best eighth, without the compiler and the collector. The sums of `wins` are in
// OUTPUT-sums-changelog.

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Properties;
import java.util.concurrent.CountDownLatch;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.*;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;

public class StreamsPeer {
  static final JsonFactory JSON = new JsonFactory();
  static final Serde<String> TEXT = Serdes.String();

  static TimeWindows windows;
  static long unread;
  static Duration cpuAtStart;

  public static void main(String[] arguments) throws InterruptedException {
    long records = Long.parseLong(arguments[3]);
    windows = TimeWindows.ofSizeAndGrace(millis(arguments[4]), millis(arguments[5]));
    for (String output : Arrays.copyOfRange(arguments, 6, arguments.length)) {
      StreamsBuilder builder = new StreamsBuilder();
      CountDownLatch read = new CountDownLatch(1);
      unread = records;
      Laps laps = new Laps(Math.max(1, records / 8));
      KStream<String, byte[]> input =
          builder
              .stream(arguments[2], Consumed.with(TEXT, Serdes.ByteArray()))
              .peek(
                  (key, value) -> {
                    if (unread == records) cpuAtStart = cpu();
                    laps.count();
                    if (--unread == 0) read.countDown();
                  });
      switch (arguments[1]) {
        case "spend" -> sumSpend(input, output);
        case "counts" -> sumCounts(input, output);
        default -> sumWins(input, builder);
      }
      try (KafkaStreams streams = new KafkaStreams(builder.build(), settings(arguments[0], output))) {
        streams.setUncaughtExceptionHandler(
            (Throwable failure) -> {
              failure.printStackTrace();
              Runtime.getRuntime().halt(1);
              return null;
            });
        streams.start();
        read.await();
      }
      double seconds = cpu().minus(cpuAtStart).toNanos() / 1e9;
      System.out.println(seconds + " " + laps.bestSecondsPerRecord() * records);
    }
  }

  // Times stretches of records on Java's own threads, which the JVM's are not among.
  static class Laps {
    final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    final long records;
    long untilNext = 1;
    long nanosAtStart = -1;
    long bestNanos = Long.MAX_VALUE;

    Laps(long records) {
      this.records = records;
    }

    void count() {
      if (--untilNext > 0) return;
      untilNext = records;
      long nanos = Arrays.stream(threads.getAllThreadIds()).map(threads::getThreadCpuTime).sum();
      if (nanosAtStart >= 0) bestNanos = Math.min(bestNanos, nanos - nanosAtStart);
      nanosAtStart = nanos;
    }

    double bestSecondsPerRecord() {
      return bestNanos / 1e9 / records;
    }
  }

  static Properties settings(String brokers, String name) {
    Properties settings = new Properties();
    settings.put("bootstrap.servers", brokers);
    settings.put("application.id", name);
    settings.put("state.dir", "streams-state");
    settings.put("processing.guarantee", "exactly_once_v2");
    settings.put("commit.interval.ms", "1000");
    settings.put("statestore.cache.max.bytes", "268435456");
    settings.put("buffered.records.per.partition", "100000");
    settings.put("consumer.max.poll.records", "10000");
    settings.put("consumer.receive.buffer.bytes", "-1");
    settings.put("consumer.check.crcs", "false"); // As librdkafka's default.
    settings.put("producer.batch.size", "524288");
    // Its changelogs would lose old windows to the broker's retention.
    settings.put("windowstore.changelog.additional.retention.ms", "3153600000000");
    return settings;
  }

  static <V> KStream<Windowed<String>, V> sum(
      KStream<String, V> amounts, Serde<V> serde, Reducer<V> add) {
    Duration size = Duration.ofMillis(windows.size());
    Duration kept = size.plusMillis(windows.gracePeriodMs());
    return amounts
        .groupByKey(Grouped.with(TEXT, serde))
        .windowedBy(windows)
        .reduce(add, Materialized.as(Stores.inMemoryWindowStore("windows", kept, size, false)))
        .suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded()))
        .toStream();
  }

  static void sumSpend(KStream<String, byte[]> input, String output) {
    KStream<String, Long> nanos =
        input.mapValues(value -> scaled(members(value, "inFlightSpend")[0], 9));
    sum(nanos, Serdes.Long(), Long::sum)
        .map((key, sum) -> KeyValue.pair(key.key(), BigDecimal.valueOf(sum, 9).toPlainString()))
        .to(output, Produced.with(TEXT, TEXT));
  }

  static void sumCounts(KStream<String, byte[]> input, String output) {
    KStream<String, String> counts = input.mapValues(StreamsPeer::integerOrZero);
    sum(counts, TEXT, (a, b) -> new BigInteger(a).add(new BigInteger(b)).toString())
        .map(
            (window, sum) -> {
              String key = window.key();
              int hyphen = key.lastIndexOf('-');
              return KeyValue.pair(key.substring(0, hyphen), key.substring(hyphen + 1) + "-" + sum);
            })
        .to(output, Produced.with(TEXT, TEXT));
  }

  static void sumWins(KStream<String, byte[]> input, StreamsBuilder builder) {
    builder.addStateStore(
        Stores.keyValueStoreBuilder(Stores.lruMap("seen", 1_000_000), TEXT, Serdes.Long()));
    builder.addStateStore(
        Stores.keyValueStoreBuilder(Stores.inMemoryKeyValueStore("sums"), TEXT, Serdes.ByteArray())
            .withCachingEnabled());
    input.process(WinCounter::new, "seen", "sums");
  }

  static class WinCounter implements Processor<String, byte[], Void, Void> {
    static final long REPEAT_WINDOW_MS = 600_000;
    KeyValueStore<String, Long> seen;
    KeyValueStore<String, byte[]> sums; // Wins and nanos.

    @Override
    public void init(ProcessorContext<Void, Void> context) {
      seen = context.getStateStore("seen");
      sums = context.getStateStore("sums");
    }

    @Override
    public void process(Record<String, byte[]> record) {
      String[] win =
          members(record.value(), "pubId", "adId", "cridId", "hash", "price", "timestamp");
      String account = win[0] + '|' + win[1] + '|' + win[2] + '|';
      long nanos = scaled(win[4], 6);
      String identity = account + win[3] + '|' + nanos;
      Long seenAt = seen.get(identity);
      if (seenAt != null && record.timestamp() - seenAt < REPEAT_WINDOW_MS) return;
      seen.put(identity, record.timestamp());

      String row = account + Long.parseLong(win[5]) / 3_600_000;
      byte[] stored = sums.get(row);
      ByteBuffer sum = ByteBuffer.wrap(stored == null ? new byte[16] : stored.clone());
      sums.put(row, sum.putLong(0, sum.getLong(0) + 1).putLong(8, sum.getLong(8) + nanos).array());
    }
  }

  // The named members' texts. The others are skipped without being decoded.
  static String[] members(byte[] json, String... names) {
    String[] found = new String[names.length];
    try (JsonParser parser = JSON.createParser(json)) {
      parser.nextToken();
      while (parser.nextToken() == JsonToken.FIELD_NAME) {
        String name = parser.currentName(); // Interned, as the names are.
        parser.nextToken();
        for (int index = 0; index < names.length; ++index) {
          if (name == names[index]) found[index] = parser.getText();
        }
        parser.skipChildren();
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    return found;
  }

  static String integerOrZero(byte[] value) {
    try {
      return new BigInteger(value == null ? "" : new String(value)).toString();
    } catch (NumberFormatException failure) {
      return "0";
    }
  }

  static long scaled(String decimal, int places) {
    return new BigDecimal(decimal).movePointRight(places).longValueExact();
  }

  static Duration millis(String text) {
    return Duration.ofMillis(Long.parseLong(text));
  }

  static Duration cpu() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
  }
}
