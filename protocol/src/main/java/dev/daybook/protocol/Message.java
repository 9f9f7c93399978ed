package dev.daybook.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Json;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One RFC 3 message. Immutable, so any thread may use it. */
public final class Message {
  static final int TYPE_REQUEST = 1;
  static final int TYPE_RESPONSE = 2;

  private static final int TYPE_EVENT = 4;
  static final int TYPE_CONTROL = 8;

  public static final int ROLE_NONE = 0;
  public static final int ROLE_OWNER = 1;
  public static final int ROLE_USER = 2;
  public static final int ROLE_LOCAL = 4;
  public static final int ROLE_ADMIN = 8;

  /** What a client sends: the server learns who it is from the socket. */
  public static final long USERID_UNKNOWN = 0xFFFF_FFFFL;

  static final int FLAG_TOPIC = 1;
  static final int FLAG_PAYLOAD = 2;
  static final int FLAG_NO_RESPONSE = 4;
  static final int FLAG_ROUTES = 8;
  static final int FLAG_STREAMING = 64;

  private static final int NODEID_ANY = -1;
  private static final byte[] NO_PAYLOAD = {};

  /** A message's fixed-size fields. A response keeps its errnum where a request has its nodeid. */
  record Header(int type, int flags, long userid, int rolemask, int nodeidOrErrnum, int matchtag) {}

  private final Header header;
  private final List<String> routes;
  private final String topic;
  private final byte[] payload;

  /** Takes over {@code payload}, which the caller must not change afterwards. */
  Message(Header header, List<String> routes, String topic, byte[] payload) {
    this.header = header;
    this.routes = List.copyOf(routes);
    this.topic = topic;
    this.payload = payload;
  }

  /** A client's request. The responses to it repeat {@code matchtag}. */
  public static Message request(
      String topic, @Nullable JsonNode body, int matchtag, boolean streaming) {
    int flags =
        FLAG_ROUTES
            | FLAG_TOPIC
            | (body == null ? 0 : FLAG_PAYLOAD)
            | (streaming ? FLAG_STREAMING : 0);
    var header = new Header(TYPE_REQUEST, flags, USERID_UNKNOWN, ROLE_NONE, NODEID_ANY, matchtag);
    byte[] payload = body == null ? NO_PAYLOAD : terminated(Json.bytes(body));
    return new Message(header, List.of(), topic, payload);
  }

  /** What a broker publishes to those who have subscribed. Clients heed only the owner's. */
  public static Message event(String topic, int sequence) {
    var header = new Header(TYPE_EVENT, FLAG_TOPIC, USERID_UNKNOWN, ROLE_OWNER, sequence, 0);
    return new Message(header, List.of(), topic, NO_PAYLOAD);
  }

  /** The message that tells this request's service that its sender has gone. */
  public Message disconnection() {
    return silent(service() + ".disconnect", NO_PAYLOAD).toRank(nodeid());
  }

  /** A request that wants no response. */
  public static Message notice(String topic, @Nullable JsonNode body) {
    return silent(topic, body == null ? NO_PAYLOAD : terminated(Json.bytes(body)));
  }

  /** A request that wants no response, with a payload that is not JSON. */
  public static Message rawNotice(String topic, byte[] payload) {
    return silent(topic, payload);
  }

  private static Message silent(String topic, byte[] payload) {
    int flags =
        FLAG_ROUTES | FLAG_TOPIC | FLAG_NO_RESPONSE | (payload.length == 0 ? 0 : FLAG_PAYLOAD);
    var header = new Header(TYPE_REQUEST, flags, USERID_UNKNOWN, ROLE_NONE, NODEID_ANY, 0);
    return new Message(header, List.of(), topic, payload);
  }

  /** The message that asks for the end of this request's stream. */
  public Message cancellation() {
    String body = "{\"matchtag\":" + Integer.toUnsignedString(matchtag()) + "}";
    return silent(topic + "-cancel", terminated(body.getBytes(UTF_8)))
        .toRank(nodeid())
        .from(userid(), rolemask());
  }

  /** A message for the other end of a connection alone. Its words travel as routes. */
  public static Message control(String topic, List<String> words) {
    var header =
        new Header(TYPE_CONTROL, FLAG_ROUTES | FLAG_TOPIC, USERID_UNKNOWN, ROLE_NONE, 0, 0);
    return new Message(header, words, topic, NO_PAYLOAD);
  }

  /** A control message that carries this one's payload. */
  public Message asControl(String controlTopic) {
    int flags = FLAG_ROUTES | FLAG_TOPIC | (flags() & FLAG_PAYLOAD);
    return new Message(
        new Header(TYPE_CONTROL, flags, USERID_UNKNOWN, ROLE_NONE, 0, 0),
        List.of(),
        controlTopic,
        payload);
  }

  /** This request, for the broker of one rank, or of any if that is -1. */
  public Message toRank(int rank) {
    return with(new Header(type(), flags(), userid(), rolemask(), rank, matchtag()));
  }

  /** This request in a user's name, which a broker honours on its owner's connection. */
  public Message from(long userid, int rolemask) {
    return with(new Header(type(), flags(), userid, rolemask, header.nodeidOrErrnum(), matchtag()));
  }

  /** This message with another body, which is JSON already. */
  public Message withJson(String text) {
    var carrying =
        new Header(
            type(),
            flags() | FLAG_PAYLOAD,
            userid(),
            rolemask(),
            header.nodeidOrErrnum(),
            matchtag());
    return new Message(carrying, routes, topic, (text + '\0').getBytes(UTF_8));
  }

  public Message withMatchtag(int matchtag) {
    return with(
        new Header(type(), flags(), userid(), rolemask(), header.nodeidOrErrnum(), matchtag));
  }

  public Message withRoutes(List<String> hops) {
    var routed =
        new Header(
            type(),
            flags() | FLAG_ROUTES,
            userid(),
            rolemask(),
            header.nodeidOrErrnum(),
            matchtag());
    return new Message(routed, hops, topic, payload);
  }

  private Message with(Header changed) {
    return new Message(changed, routes, topic, payload);
  }

  /** A successful answer to this request, or one item of its stream. */
  public Message response(@Nullable JsonNode body) {
    return answer(0, body == null ? NO_PAYLOAD : terminated(Json.bytes(body)));
  }

  /** A refusal of this request or, with {@link Errno#ENODATA}, the end of its stream. */
  public Message error(int errnum, @Nullable String text) {
    return answer(errnum, text == null ? NO_PAYLOAD : terminated(text.getBytes(UTF_8)));
  }

  private Message answer(int errnum, byte[] body) {
    int flags =
        (flags() & (FLAG_ROUTES | FLAG_TOPIC | FLAG_STREAMING))
            | (body.length == 0 ? 0 : FLAG_PAYLOAD);
    // Flux's clients ignore a response that has no role, and wait for ever.
    var answer = new Header(TYPE_RESPONSE, flags, USERID_UNKNOWN, ROLE_OWNER, errnum, matchtag());
    return new Message(answer, routes, topic, body);
  }

  private static byte[] terminated(byte[] text) {
    return Arrays.copyOf(text, text.length + 1);
  }

  Header header() {
    return header;
  }

  int type() {
    return header.type();
  }

  int flags() {
    return header.flags();
  }

  /** The hops that a request took, newest first. Empty between a client and its server. */
  public List<String> routes() {
    return routes;
  }

  /** The route of whoever first sent a request, which is empty if it came by no broker. */
  public String sender() {
    return routes.isEmpty() ? "" : routes.get(routes.size() - 1);
  }

  public String topic() {
    return topic;
  }

  /** The first word of the topic. */
  public String service() {
    int dot = topic.indexOf('.');
    return dot < 0 ? topic : topic.substring(0, dot);
  }

  /** The rank that a request is for, or -1 for any. */
  public int nodeid() {
    return isRequest() ? header.nodeidOrErrnum() : NODEID_ANY;
  }

  /** A read-only view of the payload as it is on the wire, where text ends with a NUL. */
  public ByteBuffer payload() {
    return ByteBuffer.wrap(payload).asReadOnlyBuffer();
  }

  /** Roughly the memory that it takes to keep this message and track it, in bytes. */
  public long footprint() {
    long bytes = 512L + 2L * topic.length() + payload.length;
    for (String route : routes) {
      bytes += 48 + 2L * route.length();
    }
    return bytes;
  }

  /** Who the sender says it is. Only the socket's credentials prove anything. */
  public long userid() {
    return header.userid();
  }

  public int rolemask() {
    return header.rolemask();
  }

  /** Whether it claims the role of the instance's owner. */
  public boolean isAdmins() {
    return (rolemask() & ROLE_ADMIN) != 0;
  }

  public boolean isOwners() {
    return (rolemask() & ROLE_OWNER) != 0;
  }

  public int matchtag() {
    return header.matchtag();
  }

  /** Zero, unless this is a refusal or the end of a stream. */
  public int errnum() {
    return type() == TYPE_RESPONSE ? header.nodeidOrErrnum() : 0;
  }

  public boolean isRequest() {
    return type() == TYPE_REQUEST;
  }

  public boolean isDisconnection() {
    return isRequest() && topic.equals(service() + ".disconnect");
  }

  public boolean isResponse() {
    return type() == TYPE_RESPONSE;
  }

  public boolean isStreaming() {
    return (flags() & FLAG_STREAMING) != 0;
  }

  /** Whether a response to this request is its last. */
  public boolean isEndedBy(Message response) {
    return !isStreaming() || response.errnum() != 0;
  }

  public boolean wantsResponse() {
    return isRequest() && (flags() & FLAG_NO_RESPONSE) == 0;
  }

  /**
   * Parses the payload, afresh on each call. No payload gives an empty object.
   *
   * @throws FormatException if it is not a JSON object
   */
  public JsonNode json() {
    if (payload.length == 0) {
      return Json.object();
    }
    JsonNode body = Json.parse(payload, textLength());
    if (!body.isObject()) {
      throw new FormatException("the payload must be a JSON object");
    }
    return body;
  }

  /**
   * The body of a successful response.
   *
   * @throws RefusedException if this is a refusal
   */
  public JsonNode result() {
    if (errnum() != 0) {
      throw new RefusedException(errnum(), errorText());
    }
    return json();
  }

  /** Why the request was refused: the server's words, or else the meaning of its errnum. */
  public String errorText() {
    int length = textLength();
    return length == 0 ? Errno.describe(errnum()) : new String(payload, 0, length, UTF_8);
  }

  private int textLength() {
    boolean terminated = payload.length > 0 && payload[payload.length - 1] == 0;
    return terminated ? payload.length - 1 : payload.length;
  }

  @Override
  public String toString() {
    return topic + " " + header;
  }
}
