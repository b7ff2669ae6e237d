import type { Lifecycle } from "./lifecycle";

/** Only state of format 1 has this. It was a check, so it leaves nothing to delete. */
export const lifecycle: Lifecycle<object> = { create: () => Promise.resolve({}) };
