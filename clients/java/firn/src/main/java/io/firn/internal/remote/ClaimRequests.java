package io.firn.internal.remote;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import io.firn.internal.Json;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.UUID;

/** The three requests of the claims protocol, each to one server. */
final class ClaimRequests {
  private static final long LEAST_RESERVE = Duration.ofSeconds(10).toMillis();
  private static final long MOST_RESERVE = Duration.ofMinutes(5).toMillis();

  private final RemoteSettings settings;
  private final Servers servers;
  private final Clocks clocks;
  private final String hostName;
  private final long openedAt;

  ClaimRequests(RemoteSettings settings, Servers servers, Clocks clocks) {
    this.settings = settings;
    this.servers = servers;
    this.clocks = clocks;
    this.hostName = settings.hostName.orElseGet(ClaimRequests::machineName);
    this.openedAt = clocks.steady();
  }

  Grant claim(int server) throws Servers.Failure {
    JsonObject request = new JsonObject();
    request.put("host", hostName);
    request.put("pid", ProcessHandle.current().pid());
    return askForGrant(server, "claims", request, null);
  }

  Grant renew(int server, Claim claim) throws Servers.Failure {
    JsonObject request = new JsonObject();
    request.put("token", claim.grant.token());
    request.put("end", Long.toString(claim.end));
    return askForGrant(server, "claims/" + claim.grant.worker() + "/renew", request, claim.grant);
  }

  void release(int server, Claim claim, long unused, long limit) throws Servers.Failure {
    JsonObject request = new JsonObject();
    request.put("token", claim.grant.token());
    request.put("position", Long.toString(unused));
    String path = "claims/" + claim.grant.worker() + "/release";
    servers.post(server, path, JsonWriter.string(request), limit, body -> body);
  }

  private Grant askForGrant(int server, String path, JsonObject request, Grant renewed)
      throws Servers.Failure {
    String nonce = UUID.randomUUID().toString();
    request.put("nonce", nonce);
    request.put("time_ms", clocks.wall());
    request.put(
        "reserve_ms", settings.reserve.map(Duration::toMillis).orElseGet(this::usualReserve));
    return servers.post(
        server,
        path,
        JsonWriter.string(request),
        Long.MAX_VALUE,
        body -> {
          Grant grant = Grant.read(Json.parse(body), nonce);
          if (renewed != null
              && (grant.worker() != renewed.worker() || !grant.token().equals(renewed.token()))) {
            throw new Json.Malformed("it renews another claim"); // I4
          }
          return grant;
        });
  }

  /** It starts small, so that a crash loop holds few numbers. */
  private long usualReserve() {
    long uptime = Duration.ofNanos(clocks.steady() - openedAt).toMillis();
    return Math.min(Math.max(4 * uptime, LEAST_RESERVE), MOST_RESERVE);
  }

  private static String machineName() {
    try {
      return InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException e) {
      return "unknown";
    }
  }
}
