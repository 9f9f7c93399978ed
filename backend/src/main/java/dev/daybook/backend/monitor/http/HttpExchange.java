package dev.daybook.backend.monitor.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.protocol.FutureFailures;
import dev.daybook.statemachine.format.Json;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.netty.util.ReferenceCountUtil;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** One connection, which carries one request and no body. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write or close only ends this connection.
final class HttpExchange extends SimpleChannelInboundHandler<HttpRequest> {
  /** For the whole exchange, unless it becomes a stream of events. */
  private static final long TIMEOUT_SECONDS = 30;

  private static final String TEXT = "text/plain; charset=utf-8";
  private static final String METRICS = "text/plain; version=0.0.4; charset=utf-8";
  private static final String JSON = "application/json";

  private final Channel channel;
  private final AtomicReference<MonitoringRoutes> monitored;
  private final Future<?> timeout;
  private boolean asked;

  HttpExchange(Channel channel, AtomicReference<MonitoringRoutes> monitored) {
    this.channel = channel;
    this.monitored = monitored;
    this.timeout =
        channel.eventLoop().schedule(() -> channel.close(), TIMEOUT_SECONDS, TimeUnit.SECONDS);
    channel.closeFuture().addListener(closed -> timeout.cancel(false));
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) throws Exception {
    if (message instanceof HttpRequest && !asked) {
      asked = true;
      super.channelRead(context, message);
    } else {
      ReferenceCountUtil.release(message);
    }
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, HttpRequest request) {
    if (request.decoderResult().isFailure()) {
      refuse(HttpResponseStatus.BAD_REQUEST, "the request is garbled or too large");
    } else if (!request.method().equals(HttpMethod.GET)) {
      refuse(HttpResponseStatus.METHOD_NOT_ALLOWED, "this server only reads; use GET");
    } else if (HttpUtil.getContentLength(request, 0L) > 0
        || HttpUtil.isTransferEncodingChunked(request)) {
      refuse(HttpResponseStatus.REQUEST_ENTITY_TOO_LARGE, "a request has no body");
    } else {
      try {
        route(request, new QueryStringDecoder(request.uri()));
      } catch (IllegalArgumentException e) {
        refuse(HttpResponseStatus.BAD_REQUEST, "the query has a bad % escape");
      }
    }
  }

  private void route(HttpRequest request, QueryStringDecoder uri) {
    MonitoringRoutes ready = monitored.get();
    if (ready == null) {
      health("recovering", List.of());
    } else if (uri.rawPath().equals("/healthz")) {
      whenDone(
          ready.problems().get(),
          problems -> health(problems.isEmpty() ? "ready" : "degraded", problems));
    } else if (uri.rawPath().equals("/metrics") && ready.metrics() != null) {
      whenDone(ready.metrics().get(), text -> respond(HttpResponseStatus.OK, METRICS, text));
    } else if (uri.rawPath().equals("/events") && ready.events() != null) {
      String after =
          request
              .headers()
              .get("Last-Event-ID", uri.parameters().getOrDefault("after", List.of("")).get(0));
      ready.events().serve(this, request.headers().get(HttpHeaderNames.AUTHORIZATION, ""), after);
    } else if (WebRoutes.has(uri.rawPath()) && ready.web() != null) {
      ready.web().serve(this, request, uri);
    } else {
      refuse(
          HttpResponseStatus.NOT_FOUND,
          "there is /healthz"
              + (ready.metrics() == null ? "" : ", /metrics")
              + (ready.events() == null ? "" : ", /events")
              + (ready.web() == null ? "" : ", and the web view at /"));
    }
  }

  private void health(String status, List<String> problems) {
    ObjectNode json = Json.object().put("status", status);
    problems.forEach(json.putArray("problems")::add);
    respond(
        status.equals("ready") ? HttpResponseStatus.OK : HttpResponseStatus.SERVICE_UNAVAILABLE,
        JSON,
        Json.text(json) + "\n");
  }

  private <T> void whenDone(CompletableFuture<T> result, Consumer<T> answer) {
    result.whenCompleteAsync(
        (value, failure) -> {
          if (failure == null) {
            answer.accept(value);
          } else {
            refuse(HttpResponseStatus.INTERNAL_SERVER_ERROR, FutureFailures.messageOf(failure));
          }
        },
        channel.eventLoop());
  }

  /** Hands the connection over for as long as its client stays. */
  Channel becomeStream() {
    waitWithoutLimit();
    return channel;
  }

  /** For a client that has shown the token, and whose answer may take long. */
  void waitWithoutLimit() {
    timeout.cancel(false);
  }

  /** Any thread. */
  boolean isAbandoned() {
    return !channel.isActive();
  }

  /** Any thread. */
  void refuse(HttpResponseStatus status, String why) {
    respond(status, TEXT, why + "\n");
  }

  private void respond(HttpResponseStatus status, String type, String body) {
    respond(
        status,
        new DefaultHttpHeaders().set(HttpHeaderNames.CONTENT_TYPE, type),
        body.getBytes(UTF_8));
  }

  /** Any thread. */
  void respond(HttpResponseStatus status, HttpHeaders headers, byte[] body) {
    FullHttpResponse response =
        new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, status, Unpooled.wrappedBuffer(body));
    response
        .headers()
        .set(headers)
        .set(HttpHeaderNames.CONNECTION, HttpHeaderValues.CLOSE)
        .set("X-Content-Type-Options", "nosniff");
    if (status.equals(HttpResponseStatus.UNAUTHORIZED)) {
      response.headers().set(HttpHeaderNames.WWW_AUTHENTICATE, "Bearer");
    }
    HttpUtil.setContentLength(response, response.content().readableBytes());
    channel.writeAndFlush(response).addListener(ChannelFutureListener.CLOSE);
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    channel.close();
  }
}
