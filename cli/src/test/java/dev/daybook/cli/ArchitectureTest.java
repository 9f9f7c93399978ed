package dev.daybook.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaCall;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.properties.HasModifiers;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.daybook.scheduler.command.CommandContext;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.core.Manager;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What each module may use, and what it must never do. */
class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.daybook");

  /** What other programs may compile against. */
  private static final String PROMISED =
      "dev\\.daybook\\.(replay\\.api\\..*|backend\\.plugin\\.(PriorityPlugin|RunHook)(\\$.*)?)";

  private static final String[] PURE = {"dev.daybook.statemachine..", "dev.daybook.scheduler.."};

  @ParameterizedTest
  @CsvSource({
    "journal, journal",
    "replication, replication|journal",
    "statemachine, statemachine",
    "scheduler, scheduler|statemachine",
    "replay, replay|journal|statemachine|scheduler",
    "replay.rebuild, replay|journal|statemachine",
    "protocol, protocol|statemachine",
    "backend, backend|journal|replication|statemachine|scheduler|replay|protocol",
    "cli, cli|journal|replication|statemachine|scheduler|replay|protocol|backend"
  })
  void aModuleUsesOnlyThoseBelowIt(String module, String allowed) {
    forbidTypes("dev\\.daybook\\.(?!(" + allowed + ")\\.).*", "dev.daybook." + module + "..");
  }

  @Test
  void packagesFormNoCircle() {
    slices().matching("dev.daybook.(**)").should().beFreeOfCycles().check(PRODUCT);
    slices().matching("dev.daybook.backend.(*)..").should().beFreeOfCycles().check(PRODUCT);
  }

  @ParameterizedTest
  @CsvSource({"standalone, Startup|repair\\.Backup", "attached, Startup"})
  void aModeIsKnownOnlyToThoseThatMustNameIt(String mode, String allowed) {
    noClasses()
        .that()
        .resideInAPackage("dev.daybook.backend..")
        .and()
        .resideOutsideOfPackage("dev.daybook.backend." + mode + "..")
        .and()
        .haveNameNotMatching("dev\\.daybook\\.backend\\.(" + allowed + ")")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("dev.daybook.backend." + mode + "..")
        .check(PRODUCT);
  }

  @Test
  void onlyTheSchedulerPostsEvents() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.daybook.scheduler..")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Ledger.class, CommandContext.class, Manager.class)
        .check(PRODUCT);
  }

  @Test
  void servicesSeeOnlyReadOnlyState() {
    forbidTypes(
        "dev\\.daybook\\.statemachine\\.state\\.State",
        "dev.daybook.backend.rpc.cluster",
        "dev.daybook.backend.rpc.jobcontrol",
        "dev.daybook.backend.rpc.service",
        "dev.daybook.scheduler.query",
        "dev.daybook.scheduler.command");
  }

  @Test
  void noClassNameIsUsedTwice() {
    assertThat(
            PRODUCT.stream()
                .filter(JavaClass::isTopLevelClass)
                .map(JavaClass::getSimpleName)
                .filter(name -> !Set.of("Main", "package-info").contains(name)))
        .doesNotHaveDuplicates();
  }

  @Test
  void theStateMachineAndTheSchedulerDoNoInputOrOutput() {
    forbidTypes(
        "java\\.(nio\\.file|nio\\.channels|net)\\..*|java\\.io\\.(File|RandomAccessFile|PrintStream).*",
        PURE);
    forbidTypes(
        "java\\.lang\\.(Process.*|Runtime)|org\\.slf4j\\..*|java\\.util\\.logging\\..*", PURE);
  }

  @Test
  void theStateMachineAndTheSchedulerHaveNoThreadsAndReadNoClockOrSetting() {
    forbidTypes(
        "java\\.lang\\.Thread|java\\.util\\.Timer|java\\.util\\.concurrent\\.(.*Executor.*|ForkJoin.*|locks\\..*)",
        PURE);
    forbidCalls(".*\\.(parallel|parallelStream|\\w+Async)\\(.*", PURE);
    forbidCalls(
        "java\\.lang\\.System\\.(currentTimeMillis|nanoTime|getenv|getProperty)\\(.*", PURE);
    forbidCalls("java\\.time\\.\\w+\\.(now|system\\w*)\\(.*", PURE);
  }

  @Test
  void onlyTheLedgerAndThoseThatReplayChangeState() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.daybook.statemachine..")
        .and()
        .haveNameNotMatching(
            ".*\\.(Ledger|Verification\\$Checker|RecordRepairer|Rebuild|flux\\.EventMerger|flux\\.ResourceTranslation)")
        .should()
        .callCodeUnitWhere(
            callTo("dev\\.daybook\\.statemachine\\.(state|resource)\\.\\w+\\.(apply|move)\\(.*"))
        .check(PRODUCT);
  }

  @Test
  void replayNeverWritesToItsSource() {
    forbidTypes(
        "dev\\.daybook\\.journal\\.Journal|java\\.io\\.(FileOutputStream|FileWriter|RandomAccessFile)",
        "dev.daybook.replay..");
    forbidCalls(
        "java\\.nio\\.file\\.Files\\.(write|create|delete|move|copy|set|newOutput|newBufferedWriter).*",
        "dev.daybook.replay..");
  }

  @Test
  void theBackendAndTheCommandLineLeavePolicyToTheScheduler() {
    // They may read the fair-share standings, to show them.
    forbidTypes(
        "dev\\.daybook\\.scheduler\\.(match|schedule|depend|priority)\\."
            + "(?!ShareTree\\$Standing$).*",
        "dev.daybook.backend..",
        "dev.daybook.cli..");
    forbidTypes(
        "dev\\.daybook\\.(scheduler\\.(core|command|query)\\..*|journal\\.Journal)",
        "dev.daybook.cli..");
  }

  @Test
  void thePromisedInterfacesExposeOnlyThemselvesAndTheJdk() {
    List<JavaClass> promised =
        PRODUCT.stream().filter(type -> type.getName().matches(PROMISED)).toList();

    assertThat(promised)
        .filteredOn(ArchitectureTest::isVisible)
        .map(JavaClass::getSimpleName)
        .containsExactlyInAnyOrder("DaybookEvent", "JournalConsumer", "PriorityPlugin", "RunHook");
    assertThat(
            promised.stream()
                .filter(ArchitectureTest::isVisible)
                .flatMap(ArchitectureTest::exposedBy))
        .filteredOn(type -> !type.isPrimitive())
        .map(JavaClass::getName)
        .allMatch(name -> name.startsWith("java.") || name.matches(PROMISED));
  }

  /** The types in its supertypes and visible members, with their type arguments and exceptions. */
  private static Stream<JavaClass> exposedBy(JavaClass type) {
    Set<JavaClass> exposed = new HashSet<>();
    type.getSuperclass().ifPresent(parent -> exposed.addAll(parent.getAllInvolvedRawTypes()));
    type.getInterfaces().forEach(parent -> exposed.addAll(parent.getAllInvolvedRawTypes()));
    type.getMembers().stream()
        .filter(ArchitectureTest::isVisible)
        .forEach(member -> exposed.addAll(member.getAllInvolvedRawTypes()));
    type.getCodeUnits().stream()
        .filter(ArchitectureTest::isVisible)
        .forEach(member -> exposed.addAll(member.getExceptionTypes()));
    return exposed.stream();
  }

  private static boolean isVisible(HasModifiers part) {
    return part.getModifiers().contains(JavaModifier.PUBLIC)
        || part.getModifiers().contains(JavaModifier.PROTECTED);
  }

  @Test
  void everyLogLineGoesThroughSlf4j() {
    forbidTypes("java\\.util\\.logging\\..*", "dev.daybook..");
  }

  private static void forbidTypes(String names, String... packages) {
    noClasses()
        .that()
        .resideInAnyPackage(packages)
        .should()
        .dependOnClassesThat()
        .haveNameMatching(names)
        .check(PRODUCT);
  }

  private static void forbidCalls(String signatures, String... packages) {
    noClasses()
        .that()
        .resideInAnyPackage(packages)
        .should()
        .callCodeUnitWhere(callTo(signatures))
        .check(PRODUCT);
  }

  private static DescribedPredicate<JavaCall<?>> callTo(String signatures) {
    Pattern pattern = Pattern.compile(signatures);
    return DescribedPredicate.describe(
        signatures, call -> pattern.matcher(call.getTarget().getFullName()).matches());
  }
}
