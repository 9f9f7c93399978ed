package dev.daybook.replication;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.ratis.protocol.RaftGroup;

/** What {@code replica init} gives one member: the group's addresses, and the keys to talk with. */
public record MemberDirectory(MemberAddress self, List<MemberAddress> members, MemberKeys keys) {
  private static final String MEMBERS = "members";

  /**
   * Writes a directory for each member of a new group, and returns them.
   *
   * @throws IllegalArgumentException if the members make no group
   */
  public static List<Path> createAll(Path parent, List<MemberAddress> members) throws IOException {
    MemberAddress.requireGroup(members);
    List<Path> directories = members.stream().map(member -> parent.resolve(member.name())).toList();
    for (Path directory : directories) {
      if (Files.exists(directory)) {
        throw new IOException(
            directory + " exists, and may hold the keys of a group; choose another directory");
      }
    }
    Files.createDirectories(parent);
    for (Path directory : directories) {
      Files.createDirectory(
          directory,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      Files.write(directory.resolve(MEMBERS), members.stream().map(Object::toString).toList());
    }
    MemberKeys.createAll(directories);
    return directories;
  }

  public static MemberDirectory read(Path directory) throws IOException {
    Path file = directory.resolve(MEMBERS);
    if (Files.notExists(file)) {
      throw new IOException(
          directory + " is not a member's directory; name one that daybook replica init wrote");
    }
    try {
      List<MemberAddress> members =
          Files.readAllLines(file).stream()
              .map(line -> line.replaceAll("^\uFEFF|#.*", ""))
              .filter(line -> !line.isBlank())
              .map(MemberAddress::parse)
              .toList();
      MemberAddress.requireGroup(members);
      MemberKeys keys = MemberKeys.read(directory);
      if (!members.stream()
          .map(MemberAddress::name)
          .collect(Collectors.toSet())
          .equals(keys.names())) {
        throw new IllegalArgumentException(
            "the keys are for the members "
                + String.join(", ", keys.names())
                + "; only their addresses can change");
      }
      MemberAddress self =
          members.stream().filter(each -> each.name().equals(keys.name())).findAny().orElseThrow();
      return new MemberDirectory(self, members, keys);
    } catch (IllegalArgumentException | CharacterCodingException e) {
      throw new IOException(
          file + ": " + (e instanceof IOException ? "not UTF-8" : e.getMessage()), e);
    }
  }

  public String name() {
    return self.name();
  }

  int majority() {
    return members.size() / 2 + 1;
  }

  /** As it is at its first start. */
  RaftGroup group() {
    return RaftGroup.valueOf(keys.groupId(), members.stream().map(MemberAddress::peer).toList());
  }
}
