package dev.daybook.cli;

import static dev.daybook.cli.ScriptedBackend.json;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClusterCommandsTest extends CommandFixture {
  private static String node(int rank, String state, String reason, int freeCores) {
    return ("{'rank':%d,'host':'n%d','state':'%s','reason':'%s','properties':[],'cores':4,"
            + "'free_cores':%d,'gpus':0,'free_gpus':0,'memory':2147483648,'free_memory':1073741824}")
        .formatted(rank, rank, state, reason, freeCores);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "queue start | job-manager.queue-start | {'all':true,'start':true}",
        "queue stop a -m fsck | job-manager.queue-start"
            + " | {'name':'a','all':false,'start':false,'reason':'fsck'}",
        "queue enable a | job-manager.queue-enable | {'name':'a','all':false,'enable':true}",
        "queue disable | job-manager.queue-enable"
            + " | {'all':true,'enable':false,'reason':'no reason given'}",
        "resource drain -f n[1-2] bad fan | resource.drain"
            + " | {'targets':'n[1-2]','reason':'bad fan','mode':'overwrite'}",
        "resource undrain 1 | resource.undrain | {'targets':'1'}",
        "resource up 1 | daybook.resource-up | {'targets':'1'}",
        "resource down 1 psu | daybook.resource-down | {'targets':'1','reason':'psu'}",
        "resource shrink 1 | daybook.resource-shrink | {'targets':'1'}",
        "resource grow 1 | daybook.resource-grow | {'targets':'1'}",
      })
  void aChangeIsOneRequest(String line, String topic, String request) {
    backend.answers("job-manager.queue-list", "{'queues':[]}");
    backend.answers("job-manager.queue-status", "{'enable':true,'start':true}");
    backend.answers(topic, "{}");

    assertThat(daybook(line).code()).isZero();
    assertThat(backend.received(topic)).containsExactly(json(request));
  }

  @Test
  void queueStatusShowsEveryQueueWithItsReason() {
    backend.answers("job-manager.queue-list", "{'queues':['low','high']}");
    backend.answers("job-manager.queue-status", "{'enable':true,'start':false,'stop_reason':'x'}");

    assertThat(daybook("queue").out())
        .isEqualTo(
            """
            QUEUE  SUBMISSION  SCHEDULING  REASON
            low    enabled     stopped     x
            high   enabled     stopped     x
            """);
    assertThat(daybook("queue status --json high").jsonLines())
        .containsExactly(json("{'name':'high','enable':true,'start':false,'stop_reason':'x'}"));
  }

  @Test
  void likeNodesAreFoldedIntoOneRow() {
    String answer =
        "{'up':'1-2','nodes':[%s,%s,%s]}"
            .formatted(node(0, "drained", "fan", 4), node(1, "up", "", 1), node(2, "up", "", 4));
    backend.answers("daybook.resource-list", answer);

    assertThat(daybook("resource list").out())
        .isEqualTo(
            """
            STATE    NODES  FREE/CORES  FREE/MEMORY  HOSTS   REASON
            up           2         5/8        2G/4G  n[1-2]
            drained      1         4/4        1G/2G  n0      fan
            """);
    assertThat(daybook("resource list --json").jsonLines()).containsExactly(json(answer));

    columns = 45;
    assertThat(daybook("resource list").out())
        .startsWith("STATE    NODES  FREE/CORES  HOSTS   REASON\n");
  }

  @Test
  void statusIsALineASubject() {
    backend.answers(
        "daybook.status",
        """
        {'health':'degraded','problems':['the disk is full'],'pid':7,'uptime':3700,'clock_offset':0,
         'jobs':{'sched':2,'run':1},'nodes':{'up':3,'down':1},'cores':{'total':12,'free':4},
         'gpus':{'total':0,'free':0},
         'journal':{'seq':812,'epoch':2,'bytes':5767168,'free_bytes':3221225472,
                    'snapshot':{'seq':790,'age':3700}},
         'queues':[{'name':'low','enable':false,'start':true,'disable_reason':'upgrade'}]}
        """);

    assertThat(daybook("status").out())
        .isEqualTo(
            """
            backend  degraded, up 1h01m, pid 7
            problem  the disk is full
            jobs     2 sched, 1 run
            nodes    3 up, 1 down
            cores    4 free of 12
            queue    low: disabled, started (upgrade)
            journal  record 812, epoch 2
            snapshot record 790, 1h01m old
            disk     5.5M used, 3.0G free
            """);
  }
}
