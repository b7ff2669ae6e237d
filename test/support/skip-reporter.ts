import type { Reporter, TestCase, TestModule, Vitest } from "vitest/node";
import { EXPECTED_SKIPS } from "./expected-skips";

function reasonOf(test: TestCase): string | undefined {
  const result = test.result();
  return (result.state === "skipped" && result.note) || test.meta().skipReason;
}

/** A test that did not run because a hook above it failed. The run reports that failure itself. */
function isCasualty({ parent }: Pick<TestCase, "parent">): boolean {
  return parent.errors().length > 0 || (parent.type === "suite" && isCasualty(parent));
}

/** Ends a run with what it skipped, and why. */
export default class SkipReporter implements Reporter {
  private vitest!: Vitest;
  /** With these, a skip for any other reason fails the run. */
  private readonly expected?: readonly RegExp[];

  constructor({ expected = process.env.SCALEBED_TEST_STRICT ? EXPECTED_SKIPS : undefined } = {}) {
    this.expected = expected;
  }

  onInit(vitest: Vitest): void {
    this.vitest = vitest;
  }

  onTestRunEnd(modules: readonly TestModule[]): void {
    const { config, logger } = this.vitest;
    const skipped = modules
      .flatMap((module) => [...module.children.allTests("skipped")])
      // What a filter by name leaves out counts as skipped too.
      .filter((test) => reasonOf(test) ?? !(config.testNamePattern || isCasualty(test)));
    logger.log(skipped.length === 0 ? "No test was skipped." : `Skipped tests: ${skipped.length}`);
    let isUnexpected = false;
    for (const [reason, tests] of Map.groupBy(
      skipped,
      (test) => reasonOf(test) ?? "no reason given",
    )) {
      const fails = this.expected?.every((pattern) => !pattern.test(reason)) ?? false;
      isUnexpected ||= fails;
      logger.log(`  ${fails ? "UNEXPECTED: " : ""}${reason}`);
      for (const [file, { length }] of Map.groupBy(tests, ({ module }) => module.relativeModuleId))
        logger.log(`    ${length} in ${file}`);
    }
    if (!isUnexpected) return;
    logger.error(
      "Give these tests what they need, or add the reason to test/support/expected-skips.ts.",
    );
    process.exitCode = 1;
  }
}
