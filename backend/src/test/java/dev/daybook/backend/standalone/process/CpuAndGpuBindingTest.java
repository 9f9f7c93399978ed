package dev.daybook.backend.standalone.process;

import static dev.daybook.backend.standalone.process.SpooledJob.script;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.backend.host.Machine;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.format.IdSet;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CpuAndGpuBindingTest extends HostTest {
  private static final String SHOW_GPUS =
      "echo $CUDA_VISIBLE_DEVICES/$ROCR_VISIBLE_DEVICES/$HIP_VISIBLE_DEVICES";

  private final Machine machine = new Machine("a1.example.org", IdSet.parse("4-5,8-9"));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "a1.example.org | 1-2 | on       | 2 | 5,8 5,8",
        "A1             | 0-3 | per-task | 2 | 4-5 8-9",
        "localhost      | 0-1 | per-task | 4 | 4 4 5 5",
        "a1             | 0-1 | off      | 1 | any",
        "a2             | 0-1 | on       | 1 | any",
        "a1             | 3-4 | per-task | 2 | any any"
      })
  void aCoreIsTheNthAllowedCpuOfThisHostOnly(
      String name, String cores, String mode, int count, String cpus) {
    SpooledJob job = script("").firstNode(name, cores, "").total(count);
    Tasks tasks = new Tasks(job.options("{'cpu-affinity':'" + mode + "'}").launch("/"), scratch);

    assertThat(tasks.all())
        .map(
            task ->
                CpuAndGpuBinding.of(tasks, task, machine).cpus().map(IdSet::toString).orElse("any"))
        .containsExactly(cpus.split(" "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "2-3 | on       | 2,3/2,3/0,1 2,3/2,3/0,1",
        "2-3 | per-task | 2/2/0 3/3/0",
        "''  | on       | -1/-1/-1 -1/-1/-1",
        "2-3 | off      | 7// 7//"
      })
  void aTaskSeesOnlyItsGpus(String gpus, String mode, String seen) throws IOException {
    host.run(
        script(SHOW_GPUS)
            .firstNode("localhost", "0", gpus)
            .total(2)
            .variable("CUDA_VISIBLE_DEVICES", "7")
            .options("{'gpu-affinity':'" + mode + "'}"));

    assertThat(host.stdout().lines()).containsExactlyInAnyOrder(seen.split(" "));
  }

  @Test
  void aTaskOfAnotherHostInheritsNoBindingFromTheOneBefore() throws IOException {
    host.run(script(SHOW_GPUS).firstNode("localhost", "0", "1").on(2, 2).total(2));

    assertThat(host.stdout().lines()).containsExactlyInAnyOrder("1/1/0", "//");
  }

  @Test
  void anAffinityThatIsNotKnownFailsTheJob() {
    SpooledJob job = script("").firstNode("localhost", "0", "").options("{'cpu-affinity':'map:1'}");

    assertThat(host.run(job)).anyMatch(report -> report.contains("on or off or per-task"));
  }

  @Test
  void theDaemonIsPinnedOnlyToSystemCoresThatThisHostHas() throws IOException {
    assertThat(machine.systemCores(reserving("a1", "3"))).isEqualTo(IdSet.of(3));
    assertThatThrownBy(() -> machine.systemCores(reserving("a2", "3")))
        .hasMessageContaining("has no system-cores");
    assertThatThrownBy(() -> machine.systemCores(reserving("a1", "4")))
        .hasMessageContaining("this host has 0-3");
  }

  private static Inventory reserving(String name, String cores) {
    var traits =
        new Inventory.Traits(
            IdSet.range(0, 7), IdSet.parse(cores), IdSet.EMPTY, 0, "", List.of(), false);
    return new Inventory(List.of(new Inventory.Host(0, name, traits)));
  }
}
