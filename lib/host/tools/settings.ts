import { InputError } from "../../model/errors";
import type { Tool } from "./catalogue";
import { isDownload, type Source } from "./sources";

const CHOICES = ["auto", "download", "build"] as const;

export function chosenSource(): (typeof CHOICES)[number] {
  const given = process.env.SCALEBED_TOOL_SOURCE || "auto";
  const choice = CHOICES.find((each) => each === given);
  if (choice) return choice;
  throw new InputError(
    `SCALEBED_TOOL_SOURCE is ${JSON.stringify(given)}. Use one of ${CHOICES.join(", ")}, or unset it.`,
  );
}

/** The sources that `SCALEBED_TOOL_SOURCE` allows, in the order to try. */
export function allowedSources({ sources }: Tool): Source[] {
  const choice = chosenSource();
  if (choice === "auto") return sources;
  return sources.filter((source) => isDownload(source) === (choice === "download"));
}
