package dev.daybook.cli.launched;

import static dev.daybook.cli.launched.RealBackend.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.daybook.testing.ThisUser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Puts a backend's state directory on its own ext4, in an image on a loop device, which unmounting
 * detaches. Register it after the backend.
 */
final class SmallDisk implements BeforeEachCallback, AfterEachCallback {
  private final RealBackend backend;
  private boolean mounted;

  SmallDisk(RealBackend backend) {
    this.backend = backend;
  }

  @Override
  public void beforeEach(ExtensionContext context) throws Exception {
    assumeTrue(ThisUser.ID == 0, "mounting a file system needs root");
    Files.createDirectory(backend.state());
    Launched format = backend.launch("mkfs.ext4", "-q", "-b4096", "-m0", "disk.img", "64M");
    assumeTrue(format.exitCode() == 0, "mkfs.ext4 cannot run here: " + format.err());
    Launched mount = mount("disk.img");
    assumeTrue(mounted, "a loop device cannot be mounted here: " + mount.err());
  }

  /**
   * Once the backend is dead, swaps the disk for a copy of its image. That has what reached the
   * device, and lacks what was only in the file system's cache.
   */
  void cutPower() throws IOException, InterruptedException {
    Files.copy(backend.file("disk.img"), backend.file("copy.img"));
    unmount();
    mount("copy.img").result();
  }

  void fill() throws IOException, InterruptedException {
    // ext4 gives back some of what it had set aside once it has placed the data.
    for (int pass = 0; pass < 2; pass++) {
      Launched writer =
          backend.launch("sh", "-c", "LC_ALL=C cat /dev/zero >>\"$0\"; sync \"$0\"", filler() + "");
      writer.result();
      assertThat(writer.err()).contains("No space left on device");
    }
  }

  void free() throws IOException {
    Files.delete(filler());
  }

  private Path filler() {
    return backend.state().resolve("filler");
  }

  private Launched mount(String image) throws IOException, InterruptedException {
    Launched mount = backend.launch("mount", "-o", "loop", image, backend.state().toString());
    mounted = mount.exitCode() == 0;
    return mount;
  }

  private void unmount() {
    eventually()
        .until(
            () -> {
              backend.processes().forEach(ProcessHandle::destroyForcibly);
              return backend.launch("umount", backend.state().toString()).exitCode() == 0;
            });
    mounted = false;
  }

  @Override
  public void afterEach(ExtensionContext context) {
    if (mounted) {
      unmount();
    }
  }
}
