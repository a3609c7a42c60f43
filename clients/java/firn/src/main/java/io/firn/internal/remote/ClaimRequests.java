package io.firn.internal.remote;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import io.firn.internal.Entropy;
import io.firn.internal.Json;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.HexFormat;

/** The three requests of the claims protocol, each to one server. */
final class ClaimRequests {
  private static final long LEAST_RESERVE = Duration.ofSeconds(10).toMillis();
  private static final long MOST_RESERVE = Duration.ofMinutes(5).toMillis();

  private final RemoteSettings settings;
  private final Servers servers;
  private final Clocks clocks;
  private final String hostName;
  private volatile long openedAt;

  ClaimRequests(RemoteSettings settings, Servers servers, Clocks clocks) {
    this.settings = settings;
    this.servers = servers;
    this.clocks = clocks;
    this.hostName = settings.hostName.orElseGet(ClaimRequests::machineName);
    this.openedAt = clocks.steady();
  }

  /** Makes the reserve start small again. */
  void startOver() {
    openedAt = clocks.steady();
  }

  Grant claim(int server, boolean first) throws Servers.Failure {
    try {
      return askForGrant(server, "claims", holder(), null, true);
    } catch (Servers.Failure failure) {
      if (first || !failure.code.equals("clock_skewed")) {
        throw failure;
      }
      // A jump of the clock looks like a pause, and must not leave an open client without ids.
      return askForGrant(server, "claims", holder(), null, false);
    }
  }

  private JsonObject holder() {
    JsonObject holder = new JsonObject();
    holder.put("host", hostName);
    holder.put("pid", ProcessHandle.current().pid());
    return holder;
  }

  Grant renew(int server, Claim claim) throws Servers.Failure {
    if (claim.receipts.unanswered().isEmpty()) {
      claim.receipts = new Claim.Receipts(claim.receipts.last(), randomText());
    }
    JsonObject request = proofOf(claim);
    request.put("end", Long.toString(claim.end));
    String path = "claims/" + claim.grant.worker() + "/renew";
    Grant grant = askForGrant(server, path, request, claim.grant, true);
    claim.receipts = new Claim.Receipts(claim.receipts.unanswered(), "");
    return grant;
  }

  void release(int server, Claim claim, long unused, long limit) throws Servers.Failure {
    JsonObject request = proofOf(claim);
    request.put("position", Long.toString(unused));
    String path = "claims/" + claim.grant.worker() + "/release";
    servers.post(server, path, JsonWriter.string(request), limit, body -> body);
  }

  private Grant askForGrant(
      int server, String path, JsonObject request, Grant renewed, boolean sendClock)
      throws Servers.Failure {
    String nonce = randomText();
    request.put("nonce", nonce);
    if (sendClock) {
      request.put("time_ms", clocks.wall());
    }
    request.put(
        "reserve_ms", settings.reserve.map(Duration::toMillis).orElseGet(this::usualReserve));
    return servers.post(
        server,
        path,
        JsonWriter.string(request),
        Long.MAX_VALUE,
        body -> {
          Grant grant = Grant.read(Json.parse(body), nonce, sendClock);
          if (renewed != null
              && (grant.worker() != renewed.worker() || !grant.token().equals(renewed.token()))) {
            throw new Json.Malformed("it renews another claim"); // I4
          }
          return grant;
        });
  }

  private static JsonObject proofOf(Claim claim) {
    Claim.Receipts receipts = claim.receipts;
    JsonObject proof = new JsonObject();
    proof.put("token", claim.grant.token());
    proof.put("last_receipt", receipts.last());
    if (!receipts.unanswered().isEmpty()) {
      proof.put("receipt", receipts.unanswered());
    }
    return proof;
  }

  private static String randomText() {
    return HexFormat.of().formatHex(Entropy.bytes(16));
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
