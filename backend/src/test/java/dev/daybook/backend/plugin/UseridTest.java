package dev.daybook.backend.plugin;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class UseridTest {
  @Test
  void aNameIsLookedUpByTheSystem() {
    assertThat(SitePlugins.lookUp("root")).hasValue(0);
  }

  @Test
  void anUnknownNameOrOneLikeAnOptionHasNoId() {
    assertThat(SitePlugins.lookUp("no-such-user")).isEmpty();
    assertThat(SitePlugins.lookUp("--real")).isEmpty();
    assertThat(SitePlugins.lookUp("")).isEmpty();
  }
}
