import {
  Composer,
  isScalar,
  LineCounter,
  type ErrorCode,
  type ParsedNode,
  type YAMLError,
} from "yaml";
import { LIMITS } from "../../components/core/model/stack";
import { boundedTokens } from "../../lib/model/bounded-yaml";
import type { Fault } from "../../lib/model/errors";
import { TOO_DEEP } from "./hazards";
import { refusal } from "./report";
import { visible } from "./wording";

export const TOO_MANY_VALUES = `has more than ${LIMITS.values} values, with aliases written out, which is the limit.`;

const FENCE = "is a Markdown fence, not YAML. Remove the line.";

const ADVICE: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: "is indented with a tab, which YAML does not allow. Use spaces.",
  BLOCK_AS_IMPLICIT_KEY:
    "has a second key where a value should be. Check the indentation here and on the next line, and quote text that holds a colon and a space.",
  MULTILINE_IMPLICIT_KEY: "has a key with no colon and space after it. Write key: value.",
  BAD_DQ_ESCAPE: "has a backslash that means nothing in double quotes. Use single quotes.",
};

function explain({ code, message }: YAMLError, line: string): string {
  const [oddSpace] = /(?! )\p{Zs}/u.exec(line) ?? [];
  if (oddSpace) return `has ${visible(oddSpace)}, which only looks like a space. Type a plain one.`;
  // The library quotes the source after a colon, and the source may be a credential.
  return ADVICE[code] ?? `is not valid YAML: ${message.replace(/: .*/s, "")}.`;
}

export interface Syntax {
  root: ParsedNode | null;
  lineAt(offset: number): number;
}

/** Parses one YAML document, and leaves every value as the text that was typed. */
export function parseSyntax(text: string, file: string): Syntax {
  const lines = new LineCounter();
  const lineAt = (offset: number): number => lines.linePos(offset).line;
  const faultAt = (offset: number, message: string): Fault => ({
    location: `${file}:${lineAt(offset)}`,
    path: [],
    message,
  });

  const tokens = boundedTokens(text, {
    ...LIMITS,
    onNewLine: lines.addNewLine,
    refusal: (limit, offset) =>
      refusal([faultAt(offset, limit === "nesting" ? TOO_DEEP : TOO_MANY_VALUES)]),
  });

  const composer = new Composer({ schema: "failsafe", uniqueKeys: false });
  const [document, ...others] = composer.compose(tokens, true, text.length);
  const errors = document?.errors ?? [];
  // A fence or a tab upsets every line below it.
  const fences = [...text.matchAll(/^```/gm)].map(({ index }) => faultAt(index, FENCE));
  if (errors.length > 0 && fences.length > 0) throw refusal(fences);
  const tabs = errors.filter(({ code }) => code === "TAB_AS_INDENT");
  const faults = (tabs.length > 0 ? tabs : errors).slice(0, LIMITS.faultsShown).map((error) => {
    const [offset] = error.pos;
    const line = lineAt(offset);
    return faultAt(
      offset,
      explain(error, text.slice(lines.lineStarts[line - 1], lines.lineStarts[line])),
    );
  });
  if (document?.directives.yaml.explicit && document.directives.yaml.version !== "1.1") {
    faults.push(faultAt(0, "Pulumi does not accept this %YAML line. Remove it."));
  }
  const second = others.find(
    ({ contents }) => contents && !(isScalar(contents) && contents.source === ""),
  );
  if (second) {
    faults.push(
      faultAt(
        second.range[0],
        "starts a second document, which Pulumi would ignore. Remove the --- line.",
      ),
    );
  }
  // One slip sets off several errors, of which the first on each line says most.
  const firsts = new Map(faults.toReversed().map((fault) => [fault.location, fault]));
  if (faults.length > 0)
    throw refusal(faults.filter((fault) => firsts.get(fault.location) === fault));
  return { root: document?.contents ?? null, lineAt };
}
