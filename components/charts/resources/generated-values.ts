import type { Lifecycle } from "../../core/resources/lifecycle";

/** No longer declared: `release-revision` does its job. Pulumi loads it to drop it from older state. */
export const lifecycle: Lifecycle<object> = { create: () => Promise.resolve({}) };
