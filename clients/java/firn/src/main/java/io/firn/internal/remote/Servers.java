package io.firn.internal.remote;

import io.firn.FirnException;
import io.firn.internal.Json;
import io.firn.internal.Texts;
import io.firn.internal.Threads;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;

/** Sends requests to the server that last answered well, and moves on from one that fails. */
final class Servers {
  private static final Duration RETRY_AFTER = Duration.ofSeconds(1);
  private static final long FIRST_PAUSE = TimeUnit.MILLISECONDS.toNanos(50);
  private static final long LONGEST_PAUSE = TimeUnit.SECONDS.toNanos(1);

  /** Why one server gave nothing. */
  static final class Failure extends Exception {
    private static final long serialVersionUID = 1;

    /** The HTTP status, or 0 if there was no usable reply. */
    final int status;

    final String code;

    Failure(int status, String code, String message) {
      super(message, null, false, false);
      this.status = status;
      this.code = code;
    }

    /** Whether the request itself is at fault, so that waiting will not help. */
    boolean isLasting() {
      return isClientError(status) && status != 409;
    }

    FirnException toException(boolean worthRetrying) {
      return FirnException.of(code, getMessage(), worthRetrying ? RETRY_AFTER : null);
    }
  }

  private final RemoteSettings settings;
  private volatile int preferred;

  /** Null after {@link #close}. */
  private volatile HttpClient http;

  Servers(RemoteSettings settings) {
    this.settings = settings;
    this.http = newClient();
    this.preferred = ThreadLocalRandom.current().nextInt(count());
  }

  /**
   * Lets go of the HTTP client, whose thread and connections end once it is collected. That thread
   * would otherwise keep alive a class loader whose static field holds the closed generator.
   */
  synchronized void close() {
    http = null;
  }

  /** Gives up the present connections, which a restored process has lost or shares. */
  synchronized void reconnect() {
    if (http != null) {
      http = newClient();
    }
  }

  int count() {
    return settings.servers.size();
  }

  int preferred() {
    return preferred;
  }

  /** The nanoseconds to pause for when every server has failed in this many rounds, from 1. */
  static long pauseAfter(int rounds) {
    long pause = Math.min(FIRST_PAUSE << Math.min(rounds - 1, 10), LONGEST_PAUSE);
    return ThreadLocalRandom.current().nextLong(pause / 2, pause);
  }

  /**
   * Posts to one server, counted round the list, and gives what {@code reader} makes of the body.
   * It ends within {@code limit} nanoseconds or request_timeout, and keeps an interrupt for later.
   */
  <T> T post(int server, String path, String body, long limit, Function<String, T> reader)
      throws Failure {
    int index = server % count();
    URI base = settings.servers.get(index);
    try {
      HttpResponse<String> reply = send(base, path, body, limit);
      if (reply.statusCode() != (path.endsWith("/release") ? 204 : 200)) {
        throw refusal(base, reply);
      }
      T result = reader.apply(reply.body());
      preferred = index;
      return result;
    } catch (Json.Malformed e) {
      throw unavailable(base, "gave a reply that cannot be used: " + e.getMessage());
    }
  }

  private HttpResponse<String> send(URI base, String path, String body, long limit) throws Failure {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(base + path))
            .header("Content-Type", "application/json")
            .header("Accept", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(body));
    try {
      settings.token().ifPresent(token -> request.header("Authorization", "Bearer " + token));
    } catch (FirnException e) {
      throw new Failure(401, e.code(), e.getMessage());
    }
    // A grant that arrives after closing is still given back.
    HttpClient client = Objects.requireNonNullElseGet(http, this::newClient);
    // The request's own timeout would not cover the body.
    CompletableFuture<HttpResponse<String>> exchange =
        client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString());
    try {
      long nanos = Math.min(limit, settings.requestTimeout.toNanos());
      return Threads.join(exchange.copy(), nanos);
    } catch (CompletionException e) {
      exchange.cancel(true);
      throw unavailable(
          base,
          e.getCause() instanceof TimeoutException
              ? "did not answer in time"
              : "cannot be reached: " + e.getCause());
    }
  }

  private HttpClient newClient() {
    return HttpClients.build(
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(settings.requestTimeout));
  }

  private static Failure refusal(URI base, HttpResponse<String> reply) {
    int status = reply.statusCode();
    String code = "";
    String detail;
    try {
      Json problem = Json.parse(reply.body());
      code = problem.get("code").text();
      detail = problem.get("detail").text();
    } catch (Json.Malformed e) {
      detail = "it gave no reason";
    }
    if (!FirnException.of(code, "", null).code().equals(code)) {
      code = isClientError(status) ? "invalid_argument" : "store_unavailable";
    }
    return new Failure(status, code, describe(base, "answered " + status + ": " + detail));
  }

  private static boolean isClientError(int status) {
    return status / 100 == 4 && status != 408 && status != 429;
  }

  private static Failure unavailable(URI base, String what) {
    return new Failure(0, "store_unavailable", describe(base, what));
  }

  private static String describe(URI base, String what) {
    return "the firn server " + base.getAuthority() + " " + Texts.oneLine(what);
  }
}
