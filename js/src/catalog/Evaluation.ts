import { ExpressionParser } from "@a2ui/web_core/expressions";
import { isContainer } from "../shared";
import { estimateSize } from "./cost";
import { type DataModel, toAbsolutePath } from "./data";
import { FUNCTIONS, type FunctionContext } from "./functions";
import { MAX_DEPTH, MAX_FORMATTED_LENGTH, MAX_STEP_COUNT } from "./limits";
import { Match } from "./matcher";
import type { CheckFailure } from "./types";
import { getErrorMessage, getOwnProperty, isBinding, isCall, isRecord, toList, toText } from "./values";

const SIZE_PER_STEP = 50;
const parser = new ExpressionParser();

/** One pass over a component's properties, which replaces bindings and calls with their values. */
export class Evaluation implements FunctionContext {
  stepCount = 0;
  private depth = 0;
  private matchIndex = 0;

  /** `patterns` is reused across passes: each pass evaluates the same patterns in the same order. */
  constructor(
    private readonly data: DataModel,
    private readonly scope: string,
    private readonly patterns: Match[],
  ) {}

  resolve(value: unknown): unknown {
    if (!isContainer(value)) return value;
    if (isBinding(value)) return this.data.get(toAbsolutePath(value.path, this.scope));
    try {
      if (++this.depth > MAX_DEPTH) throw new Error("A value is nested too deeply.");
      if (isCall(value)) return this.callFunction(value.call, value.args);
      return isRecord(value)
        ? this.resolveProperties(value)
        : toList(value).map((item) => this.resolve(item));
    } finally {
      this.depth--;
    }
  }

  resolveProperties(values: Record<string, unknown>): Record<string, unknown> {
    return Object.fromEntries(Object.entries(values).map(([key, value]) => [key, this.resolve(value)]));
  }

  /** Returns the failed `checks`. A check that throws is reported as a failure instead of propagating. */
  runChecks(checks: unknown[]): CheckFailure[] {
    return checks.flatMap((check): CheckFailure[] => {
      try {
        const passed = this.resolve(getOwnProperty(check, "condition") ?? check);
        return passed
          ? []
          : [{ message: toText(getOwnProperty(check, "message")), isEvaluationError: false }];
      } catch (error) {
        return [{ message: getErrorMessage(error), isEvaluationError: true }];
      }
    });
  }

  matches(pattern: string, subject: string): boolean {
    const match = this.patterns[this.matchIndex] ?? new Match();
    this.patterns[this.matchIndex++] = match;
    return match.test(pattern, subject);
  }

  interpolate(template: string): string {
    if (!template.includes("${")) return template;
    let result = "";
    for (const part of parser.parse(template)) {
      this.countSteps();
      result += toText(this.resolve(part));
      if (result.length > MAX_FORMATTED_LENGTH) throw new Error("A formatted string is too long.");
    }
    return result;
  }

  private callFunction(name: string, args: Record<string, unknown>): unknown {
    const implementation = getOwnProperty<(typeof FUNCTIONS)[string]>(FUNCTIONS, name);
    if (!implementation) throw new Error(`"${name}" is not a function that gives a value.`);
    const values = this.resolveProperties(args);
    this.countSteps(1 + estimateSize(values) / SIZE_PER_STEP);
    return implementation(values, this);
  }

  private countSteps(count = 1): void {
    this.stepCount += count;
    if (this.stepCount > MAX_STEP_COUNT) throw new Error("A component calls too many functions.");
  }
}
