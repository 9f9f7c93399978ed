package dev.daybook.cli.submit;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** The files that a job empties as it starts, as far as they are known before it has an id. */
final class OutputFiles {
  private static final Pattern OWN_TO_EACH_JOB =
      Pattern.compile("\\{\\{(jobid|id|tmpdir)\\b|^/dev/(?!shm/)");

  private OutputFiles() {}

  static Set<String> of(JsonNode jobspec) {
    JsonNode system = jobspec.at("/attributes/system");
    JsonNode output = system.at("/shell/options/output");
    Set<String> files = new TreeSet<>();
    for (String stream :
        output.path("mode").asText().equals("append")
            ? List.<String>of()
            : List.of("stdout", "stderr")) {
      String path =
          output
              .path(stream)
              .path("path")
              .asText()
              .replace("{{name}}", system.at("/job/name").asText("{{name}}"));
      if (!path.isEmpty() && !OWN_TO_EACH_JOB.matcher(path).find()) {
        files.add(path.startsWith("/") ? path : system.path("cwd").asText() + "/" + path);
      }
    }
    return files;
  }
}
