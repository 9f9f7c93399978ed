package dev.daybook.backend.monitor.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.daybook.replay.tail.EventTail;
import dev.daybook.replay.tail.JournalEvent;
import dev.daybook.statemachine.format.Json;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One consumer's server-sent events. The journal is read only as fast as the consumer reads. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel, which ends this.
final class EventStream {
  private static final Logger LOG = LoggerFactory.getLogger(EventStream.class);
  private static final int PIECE_CHARS = 32 * 1024;

  private final Channel channel;
  private final EventTail tail;
  private final Duration heartbeat;
  private boolean caughtUp;
  private long lastSentNanos = System.nanoTime();

  EventStream(Channel channel, EventTail tail, Duration heartbeat) {
    this.channel = channel;
    this.tail = tail;
    this.heartbeat = heartbeat;
    HttpResponse head = new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.OK);
    head.headers()
        .set(HttpHeaderNames.CONTENT_TYPE, HttpHeaderValues.TEXT_EVENT_STREAM)
        .set(HttpHeaderNames.CACHE_CONTROL, HttpHeaderValues.NO_STORE);
    HttpUtil.setTransferEncodingChunked(head, true);
    channel.writeAndFlush(head);
  }

  /** Sends a piece. Returns how long to wait before the next, or null if the stream has ended. */
  @Nullable Duration pump() {
    if (!channel.isActive()) {
      close();
      return null;
    }
    if (!channel.isWritable()) {
      return EventTail.POLL_INTERVAL;
    }
    StringBuilder piece = new StringBuilder();
    try {
      boolean more = fill(piece);
      send(piece);
      return more ? Duration.ZERO : EventTail.POLL_INTERVAL;
    } catch (IOException e) {
      send(
          piece
              .append("event: gap\ndata: ")
              .append(Json.text(Json.object().put("error", e.getMessage())))
              .append("\n\n"));
      close();
      return null;
    }
  }

  private boolean fill(StringBuilder piece) throws IOException {
    for (JournalEvent event = tail.next(); event != null; event = tail.next()) {
      piece
          .append("id: ")
          .append(event.cursor())
          .append("\ndata: ")
          .append(Json.text(event.toJson()))
          .append("\n\n");
      if (piece.length() >= PIECE_CHARS) {
        return true;
      }
    }
    if (!caughtUp) {
      caughtUp = true;
      piece.append("event: backlog-end\ndata: {}\n\n");
    } else if (piece.isEmpty() && System.nanoTime() - lastSentNanos >= heartbeat.toNanos()) {
      piece.append(": heartbeat\n\n");
    }
    return false;
  }

  private void send(StringBuilder piece) {
    if (!piece.isEmpty()) {
      lastSentNanos = System.nanoTime();
      channel.writeAndFlush(new DefaultHttpContent(Unpooled.copiedBuffer(piece, UTF_8)));
    }
  }

  void close() {
    if (channel.isActive()) {
      channel
          .writeAndFlush(LastHttpContent.EMPTY_LAST_CONTENT)
          .addListener(ChannelFutureListener.CLOSE);
    }
    try {
      tail.close();
    } catch (IOException e) {
      LOG.debug("Cannot close a consumer's reader", e);
    }
  }
}
