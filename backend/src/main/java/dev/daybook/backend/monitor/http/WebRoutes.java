package dev.daybook.backend.monitor.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.daybook.protocol.FutureFailures;
import dev.daybook.replay.web.Page;
import dev.daybook.replay.web.WebAnswers;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.JobId;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.netty.handler.codec.http.cookie.CookieHeaderNames;
import io.netty.handler.codec.http.cookie.DefaultCookie;
import io.netty.handler.codec.http.cookie.ServerCookieDecoder;
import io.netty.handler.codec.http.cookie.ServerCookieEncoder;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The web view's page, which holds no data, and the two routes that feed it. */
public final class WebRoutes implements AutoCloseable {
  private static final Pattern HOST = Pattern.compile("(?:\\[([^\\]]+)]|([^:]+))(?::\\d+)?");

  private final Page page = new Page(true);
  private final WebAnswers answers;
  private final HttpToken token;
  private final Set<String> hostNames = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  /** Browsers share cookies among a host's ports, so each token has a name of its own. */
  private final String cookie;

  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(new DefaultThreadFactory("web", true));

  /** {@code address} is where the server listens, as it was typed. */
  public WebRoutes(WebAnswers answers, HttpToken token, InetSocketAddress address)
      throws IOException {
    this.answers = answers;
    this.token = token;
    this.cookie = "daybook-" + Integer.toHexString(token.text().hashCode() & 0xFFFF);
    hostNames.add("localhost");
    hostNames.add(address.getHostString());
    hostNames.add(Files.readAllLines(Path.of("/proc/sys/kernel/hostname")).get(0));
  }

  static boolean has(String path) {
    return path.equals("/") || path.equals("/api/history") || path.equals("/api/job");
  }

  void serve(HttpExchange exchange, HttpRequest request, QueryStringDecoder uri) {
    if (!isOurs(request.headers().get(HttpHeaderNames.HOST, ""))) {
      exchange.refuse(
          HttpResponseStatus.FORBIDDEN,
          "reach this server by its address, or as one of " + String.join(", ", hostNames));
    } else if (uri.rawPath().equals("/")) {
      servePage(exchange, parameter(uri, "token"));
    } else if (!hasToken(request.headers())) {
      exchange.refuse(HttpResponseStatus.UNAUTHORIZED, "open the address that has ?token= in it");
    } else {
      exchange.waitWithoutLimit();
      thread.execute(() -> answer(exchange, uri));
    }
  }

  /** Another site can point its own name at this address, and must not be taken for this page. */
  private boolean isOurs(String host) {
    Matcher parts = HOST.matcher(host);
    if (!parts.matches()) {
      return false;
    }
    return parts.group(1) != null
        ? NetUtil.isValidIpV6Address(parts.group(1))
        : NetUtil.isValidIpV4Address(parts.group(2)) || hostNames.contains(parts.group(2));
  }

  private void servePage(HttpExchange exchange, String offered) {
    if (offered.isEmpty()) {
      HttpHeaders headers =
          headers("text/html; charset=utf-8")
              .set("Content-Security-Policy", page.policy() + "; frame-ancestors 'none'");
      exchange.respond(HttpResponseStatus.OK, headers, page.html().getBytes(UTF_8));
    } else if (token.is(offered)) {
      // The redirection takes the token out of the address, which is there to be shared.
      DefaultCookie pass = new DefaultCookie(cookie, URLEncoder.encode(offered, UTF_8));
      pass.setHttpOnly(true);
      pass.setSameSite(CookieHeaderNames.SameSite.Strict);
      HttpHeaders headers =
          headers("text/plain")
              .set(HttpHeaderNames.SET_COOKIE, ServerCookieEncoder.STRICT.encode(pass))
              .set(HttpHeaderNames.LOCATION, "./");
      exchange.respond(HttpResponseStatus.SEE_OTHER, headers, new byte[0]);
    } else {
      exchange.refuse(HttpResponseStatus.UNAUTHORIZED, "that is not this server's token");
    }
  }

  private boolean hasToken(HttpHeaders headers) {
    return token.isBorneBy(headers.get(HttpHeaderNames.AUTHORIZATION, ""))
        || ServerCookieDecoder.STRICT.decodeAll(headers.get(HttpHeaderNames.COOKIE, "")).stream()
            .filter(each -> each.name().equals(cookie))
            .anyMatch(each -> token.is(QueryStringDecoder.decodeComponent(each.value())));
  }

  private void answer(HttpExchange exchange, QueryStringDecoder uri) {
    if (exchange.isAbandoned()) {
      return;
    }
    try {
      byte[] gzipped =
          uri.rawPath().equals("/api/job")
              ? answers.job(JobId.parse(parameter(uri, "id")))
              : answers.history(
                  parameter(uri, "edition"), Long.parseLong("0" + parameter(uri, "after")));
      exchange.respond(
          HttpResponseStatus.OK,
          headers("application/json").set(HttpHeaderNames.CONTENT_ENCODING, HttpHeaderValues.GZIP),
          gzipped);
    } catch (FormatException | NumberFormatException e) {
      exchange.refuse(HttpResponseStatus.BAD_REQUEST, "the query has a bad id or number");
    } catch (IOException | RuntimeException e) {
      exchange.refuse(HttpResponseStatus.INTERNAL_SERVER_ERROR, FutureFailures.messageOf(e));
    }
  }

  private static HttpHeaders headers(String type) {
    return new DefaultHttpHeaders()
        .set(HttpHeaderNames.CONTENT_TYPE, type)
        .set(HttpHeaderNames.CACHE_CONTROL, HttpHeaderValues.NO_STORE)
        .set("Referrer-Policy", "no-referrer")
        .set("Cross-Origin-Resource-Policy", "same-origin");
  }

  private static String parameter(QueryStringDecoder uri, String name) {
    return uri.parameters().getOrDefault(name, List.of("")).get(0);
  }

  @Override
  public void close() throws IOException {
    thread.shutdownNow();
    answers.close();
  }
}
