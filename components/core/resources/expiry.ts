import { expiryAfter, RENEWAL_VARIABLE } from "../model/expiry";
import type { Lifecycle } from "./lifecycle";

export interface ExpirySpec {
  ttl?: string;
}

export interface ExpiryResult {
  expiresAt?: string;
}

// A renewal is an event, not a setting: as an input it would be a change again when it is left out.
const renewal = (): string | undefined => process.env[RENEWAL_VARIABLE] || undefined;

export const lifecycle: Lifecycle<ExpirySpec, ExpiryResult> = {
  create: ({ ttl }) => Promise.resolve({ expiresAt: expiryAfter(renewal() ?? ttl, Date.now()) }),
  inspect: () => Promise.resolve(renewal() ? { description: "It is being renewed." } : undefined),
};
