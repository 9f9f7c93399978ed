package dev.daybook.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MemberDirectoryTest {
  @TempDir Path scratch;

  @Test
  void theListIsReadAsPeopleSaveItAndAFaultIsNamed() throws IOException {
    List<MemberAddress> members =
        Stream.of("a=one:1", "b=10.0.0.2:2", "c=[::1]:3").map(MemberAddress::parse).toList();
    Path b = MemberDirectory.createAll(scratch, members).get(1);
    Path list = b.resolve("members");

    Files.writeString(list, "\uFEFF# moved\r\n\r\na = one:1\r\n  b=10.0.0.2:2 # here\r\nc=[::1]:3");
    assertThat(MemberDirectory.read(b).members()).isEqualTo(members);
    assertThat(MemberDirectory.read(b).name()).isEqualTo("b");

    Files.writeString(list, "a=one:1\nb=two:2\nd=four:4\n");
    assertThatThrownBy(() -> MemberDirectory.read(b))
        .hasMessageContaining("keys are for the members a, b, c");
    Files.writeString(list, "a=one:1\nb=two\nc=three:3\n");
    assertThatThrownBy(() -> MemberDirectory.read(b))
        .hasMessageContainingAll("members", "NAME=HOST:PORT");
    Files.setPosixFilePermissions(
        b.resolve("key.pem"), PosixFilePermissions.fromString("rw-r-----"));
    assertThatThrownBy(() -> MemberKeys.read(b)).hasMessageContaining("chmod 600");
    assertThatThrownBy(() -> MemberDirectory.createAll(scratch, members))
        .hasMessageContaining("exists");
  }

  @ParameterizedTest
  @CsvSource({
    "a=h:1 b=h:2, three or five",
    "a=h:1 b=h:2 c=h:3 d=h:4, three or five",
    "a=h:1 a=h:2 c=h:3, same name",
    "a=h:1 b=h:1 c=h:3, same address",
    "../a=h:1 b=h:2 c=h:3, NAME=HOST:PORT",
    "a=h:65536 b=h:2 c=h:3, NAME=HOST:PORT"
  })
  void whatIsNoGroupIsRefusedBeforeAnythingIsWritten(String words, String cause) {
    assertThatThrownBy(
            () ->
                MemberDirectory.createAll(
                    scratch, Stream.of(words.split(" ", -1)).map(MemberAddress::parse).toList()))
        .hasMessageContaining(cause);
    assertThat(scratch).isEmptyDirectory();
  }
}
