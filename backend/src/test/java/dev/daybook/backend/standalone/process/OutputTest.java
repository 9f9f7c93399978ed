package dev.daybook.backend.standalone.process;

import static dev.daybook.backend.standalone.process.Host.UNTIL_RELEASED;
import static dev.daybook.backend.standalone.process.Host.await;
import static dev.daybook.backend.standalone.process.SpooledJob.ID;
import static dev.daybook.backend.standalone.process.SpooledJob.command;
import static dev.daybook.backend.standalone.process.SpooledJob.script;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.host.ProcessUser;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

class OutputTest extends HostTest {
  @Test
  void outputIsAnEventlogOfLinesAndEnds() throws IOException {
    host.run(script("echo one; echo two; printf '\\377' >&2"));

    assertThat(brief(host.output(4096)))
        .containsExactly(
            "header {version:1,encoding:{stdout:UTF-8,stderr:UTF-8},count:{stdout:1,stderr:1},options:{}}",
            "data {stream:stdout,rank:0,data:one\\n}",
            "data {stream:stdout,rank:0,data:two\\n}",
            "data {stream:stdout,rank:0,eof:true}",
            "data {stream:stderr,rank:0,data:/w==,encoding:base64}",
            "data {stream:stderr,rank:0,eof:true}");
  }

  @Test
  void noReadSplitsACharacter() throws IOException {
    host.run(command("echo", "aé日😀😀本é"));

    for (int maxBytes = 1; maxBytes < 12; maxBytes++) {
      assertThat(Host.text(host.output(maxBytes))).isEqualTo("aé日😀😀本é\n");
    }
  }

  @Test
  void liveOutputWaitsForTheRestOfACharacter() throws IOException {
    JobOutput output = JobOutput.open(host.spool.root(), ID);
    assertThat(output.read(4096)).isEmpty();
    host.start(script("printf 'caf\\303'; echo >said; " + UNTIL_RELEASED + "; printf '\\251'"));
    host.awaitLine("said");
    await(() -> host.reports.contains("started"));

    assertThat(Host.text(output.read(4096))).isEqualTo("caf");
    assertThat(output.read(4096)).isEmpty();

    host.release();
    host.awaitEnd();
    List<ObjectNode> rest = output.read(4096);
    assertThat(Host.text(rest)).isEqualTo("é");
    assertThat(rest).filteredOn(entry -> entry.at("/context/eof").asBoolean()).hasSize(2);
  }

  @Test
  void bothStreamsOfAllTasksReplaceTheOutputFile() throws IOException {
    String file = "sh-" + ID.decimal();
    Files.writeString(host.work.resolve(file), "old\n");
    host.run(
        script("echo out; echo err >&2")
            .total(2)
            .options("{'output':{'stdout':{'type':'file','path':'{{name}}-{{id.dec}}'}}}"));

    assertThat(host.read(file).lines()).containsExactlyInAnyOrder("out", "out", "err", "err");
    assertThat(brief(host.output(4096)))
        .hasSize(3)
        .endsWith(
            "redirect {stream:stdout,rank:0-1,path:" + file + "}",
            "redirect {stream:stderr,rank:0-1,path:" + file + "}");
  }

  @Test
  void eachTaskReadsTheInputAndCanAppendToItsOwnFile() throws IOException {
    Files.writeString(host.work.resolve("in"), "new\n");
    Files.writeString(host.work.resolve("1.out"), "old\n");
    host.run(
        script("cat; echo err >&2")
            .total(2)
            .options(
                """
                {'input':{'stdin':{'type':'file','path':'in'}},
                 'output':{'mode':'append','stdout':{'path':'{{taskid}}.out'},'stderr':{'path':'err'}}}
                """));

    assertThat(host.read("0.out")).isEqualTo("new\n");
    assertThat(host.read("1.out")).isEqualTo("old\nnew\n");
    assertThat(host.read("err")).isEqualTo("err\nerr\n");
  }

  @Test
  void theExecEventlogTellsTheJobsLife() throws IOException {
    assertThat(ExecEventlog.entries(host.spool.root(), ID)).isEmpty();
    host.run(command("false").on(3, 6).total(5));

    assertThat(brief(ExecEventlog.entries(host.spool.root(), ID)))
        .containsExactly(
            "init",
            "starting",
            "shell.init {service:"
                + ProcessUser.THIS.userid()
                + "-shell-f3sp6C5M,leader-rank:0,size:3}",
            "shell.start {taskmap:{version:1,map:[[0,2,2,1],[2,1,1,1]]}}",
            "shell.task-exit {state:Exited,wait_status:256,signaled:0,exitcode:1}",
            "shell-exit {rank:0,wait_status:256}",
            "complete {status:256}",
            "done");
  }

  @Test
  void theEventlogsOfAFailedLaunchEnd() throws IOException {
    host.executor.start(
        ID,
        false,
        () -> {
          throw new IOException("no jobspec");
        });

    assertThat(host.awaitEnd()).containsExactly("exec: cannot start the job: no jobspec", "ended");
    assertThat(brief(ExecEventlog.entries(host.spool.root(), ID))).containsExactly("init", "done");
    assertThat(brief(host.output(4096))).singleElement().asString().startsWith("header");
  }

  private static List<String> brief(List<ObjectNode> entries) {
    return entries.stream()
        .map(entry -> entry.path("name").asText() + " " + entry.path("context"))
        .map(text -> text.replace("\"", "").strip())
        .toList();
  }
}
