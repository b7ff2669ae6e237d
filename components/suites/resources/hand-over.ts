import type { Lifecycle } from "../../core/resources/lifecycle";
import { isHandedOver, removeHandOver, writeHandOver, type HandOverSpec } from "../host/hand-over";

export const lifecycle: Lifecycle<HandOverSpec> = {
  async create(spec) {
    await writeHandOver(spec);
    return {};
  },
  inspect: async (spec) =>
    (await isHandedOver(spec))
      ? undefined
      : { description: "Its files on this machine are missing or were changed." },
  delete: ({ stack }) => removeHandOver(stack),
};
