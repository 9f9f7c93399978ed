package dev.daybook.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class FramesTest {
  /** Frames recorded between stock clients and flux-core 0.88. */
  static List<JsonNode> recorded() throws IOException {
    try (var in = FramesTest.class.getResourceAsStream("frames.jsonl")) {
      String text = new String(in.readAllBytes(), UTF_8);
      return text.lines().map(Json::parse).toList();
    }
  }

  static byte[] frame(JsonNode recording) {
    return HexFormat.of().parseHex(recording.get("hex").asText());
  }

  private static Message decode(byte[] frame) {
    return Frames.decode(ByteBuffer.wrap(frame));
  }

  @ParameterizedTest
  @MethodSource("recorded")
  void readsWhatFluxSentAndWritesTheSameBytes(JsonNode recording) {
    Message message = decode(frame(recording));

    assertThat(message.isRequest()).isEqualTo(recording.get("type").asText().equals("request"));
    assertThat(message.topic()).isEqualTo(recording.get("topic").asText());
    assertThat(message.flags()).isEqualTo(recording.get("flags").asInt());
    assertThat(message.matchtag()).isEqualTo(recording.get("matchtag").asInt());
    assertThat(message.errnum()).isZero();
    assertThat(message.json())
        .isEqualTo(recording.hasNonNull("payload") ? recording.get("payload") : Json.object());
    assertThat(Frames.encode(message)).isEqualTo(frame(recording));
  }

  @Test
  void aRequestIsByteForByteAStockClients() throws IOException {
    Message request = Message.request("attr.get", Json.object().put("name", "hostlist"), 1, false);

    assertThat(Frames.encode(request)).isEqualTo(frame(recorded().get(2)));
  }

  @Test
  void aResponseRetracesTheRoutesAndHasARole() throws IOException {
    Message request = decode(frame(recorded().get(0)));

    Message response = decode(Frames.encode(request.response(null)));

    assertThat(response.routes()).hasSize(2).isEqualTo(request.routes());
    assertThat(response.flags()).isEqualTo(9);
    assertThat(response.rolemask()).isEqualTo(Message.ROLE_OWNER);
    assertThat(response.wantsResponse()).isFalse();
  }

  @Test
  void aStreamEndsWithNoDataAndKeepsItsFlag() {
    Message end = Message.request("t", null, 7, true).error(Errno.ENODATA, null);

    assertThat(List.of(end.flags(), end.errnum(), end.matchtag())).containsExactly(73, 61, 7);
  }

  @ParameterizedTest
  @ValueSource(ints = {253, 254, 255, 256, 100_000})
  void partsOnEitherSideOfTheLongFormSurvive(int size) {
    Message error = Message.request("t", null, 1, false).error(Errno.EINVAL, "x".repeat(size));

    assertThat(decode(Frames.encode(error)).errorText()).hasSize(size);
  }

  @Test
  void theLengthIsKnownFromEightBytesWithoutConsumingThem() throws IOException {
    byte[] frame = frame(recorded().get(2));
    ByteBuffer start = ByteBuffer.wrap(frame, 0, 8);

    assertThat(Frames.length(ByteBuffer.wrap(frame, 0, 7))).isEqualTo(-1);
    assertThat(Frames.length(start)).isEqualTo(frame.length);
    assertThat(start.position()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"ffee001200000010", "1200eeff01000000", "1200eeffffffffff"})
  void aWrongMagicOrAHugeLengthIsRefusedAtOnce(String hex) {
    assertThatThrownBy(() -> Frames.length(ByteBuffer.wrap(HexFormat.of().parseHex(hex))))
        .isInstanceOf(FormatException.class);
  }

  @Test
  void aFrameCutShortAnywhereIsRefused() throws IOException {
    byte[] frame = frame(recorded().get(8));
    for (int length = 8; length < frame.length; length++) {
      ByteBuffer cut = ByteBuffer.wrap(Arrays.copyOf(frame, length)).putInt(4, length - 8);

      assertThatThrownBy(() -> Frames.decode(cut)).isInstanceOf(FormatException.class);
    }
  }

  @Test
  void damageToAnyByteIsHarmlessOrAFormatError() throws IOException {
    byte[] frame = frame(recorded().get(0));
    for (int at = 0; at < frame.length; at++) {
      for (int value : new int[] {0, 1, 0x7F, 0x80, 0xFF}) {
        byte[] damaged = frame.clone();
        damaged[at] = (byte) value;

        assertThat(catchThrowable(() -> decode(damaged).json()))
            .matches(thrown -> thrown == null || thrown instanceof FormatException);
      }
    }
  }

  @Test
  void aFrameOfEndlessEmptyPartsIsRefused() {
    ByteBuffer frame = ByteBuffer.allocate(1008).putInt(0, 0x1200EEFF).putInt(4, 1000);

    assertThatThrownBy(() -> Frames.decode(frame)).hasMessageContaining("more than 128 parts");
  }
}
