package dev.daybook.backend.attached;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.attached.scripts.NodeScripts;
import dev.daybook.backend.engine.Reloader;
import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.RpcException;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.protocol.Errno;
import dev.daybook.scheduler.config.JobtapConfig;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.job.Jobs;
import dev.daybook.statemachine.job.Prerequisite;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** {@code flux jobtap}, for the plugins of Flux's own whose work Daybook does. */
public record JobtapService(
    Services services, SiteConfiguration site, Reloader reloader, NodeScripts scripts) {
  public void addTo(Router router) {
    router.add("job-manager.jobtap", this::change);
    router.addCostly("job-manager.jobtap-query", this::query);
  }

  private void change(Call call) {
    Fields request = call.fields();
    JobtapConfig jobtap = services.config().jobtap();
    if (request.bool("query_only", false)) {
      ArrayNode names = Json.array();
      jobtap.loaded().forEach(names::add);
      call.reply(Json.object().set("plugins", names));
      return;
    }
    String removed = request.text("remove", "all");
    if (!removed.equals("all") && jobtap.matching(removed).isEmpty()) {
      throw new RpcException(
          Errno.ENOENT, "Failed to find plugin to remove: " + FormatException.quote(removed));
    }
    call.acknowledge(
        site.changeJobtap(reloader, request.node().deepCopy().retain("load", "remove", "conf")));
  }

  private void query(Call call) {
    String name = call.fields().text("name");
    CompletableFuture<ObjectNode> details =
        switch (name) {
          case JobtapConfig.PERILOG -> scripts.describe();
          case JobtapConfig.DEPENDENCY_AFTER -> services.scan(JobtapService::dependencies);
          case JobtapConfig.DEPENDENCY_SINGLETON -> services.scan(JobtapService::singletons);
          default -> {
            if (!services.config().jobtap().has(name)) {
              throw new RpcException(
                  Errno.ENOENT, FormatException.quote(name) + ": plugin not found");
            }
            yield CompletableFuture.completedFuture(Json.object());
          }
        };
    call.reply(details, json -> json.put("name", name));
  }

  private static ObjectNode dependencies(Jobs jobs) {
    ArrayNode all = Json.array();
    for (Job job : jobs) {
      for (String description :
          job.state() == JobState.DEPEND ? job.openDependencies() : List.<String>of()) {
        Prerequisite.antecedentOf(description)
            .ifPresent(
                antecedent ->
                    all.addObject()
                        .put("type", description.substring(0, description.indexOf('=')))
                        .put("description", description)
                        .<ObjectNode>set("id", antecedent.toJson())
                        .set("depid", job.id().toJson()));
      }
    }
    return Json.object().set("dependencies", all);
  }

  private static ObjectNode singletons(Jobs jobs) {
    ObjectNode byName = Json.object();
    for (Job job : jobs) {
      if (job.state().isActive() && job.submit().jobName() != null) {
        ObjectNode entry = byName.withObjectProperty(job.userid() + ":" + job.name());
        ArrayNode waiting =
            entry.put("count", entry.path("count").asInt() + 1).withArrayProperty("singletons");
        if (job.openDependencies().contains("singleton")) {
          waiting.add(job.id().toJson());
        }
      }
    }
    return byName;
  }
}
