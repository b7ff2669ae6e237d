import type { Request } from "./transport";

export interface Credential extends Pick<Request, "identity"> {
  authorization?: string;
  /** In milliseconds since the epoch. Default: not until the server refuses it. */
  expires?: number;
}

export interface Credentials {
  current(): Promise<Credential>;
  /** Forgets one that the server refused, and says whether another can be had. */
  discard(refused: Credential): boolean;
}

class Renewing implements Credentials {
  private held?: Credential;
  private pending?: Promise<Credential>;

  constructor(private readonly logIn: () => Promise<Credential>) {}

  async current(): Promise<Credential> {
    if (this.held && Date.now() < (this.held.expires ?? Infinity)) return this.held;
    this.pending ??= this.logIn()
      .then((credential) => (this.held = credential))
      .finally(() => (this.pending = undefined));
    return this.pending;
  }

  discard(refused: Credential): boolean {
    if (this.held === refused) this.held = undefined;
    return true;
  }
}

const shared = new Map<string, Credentials>();

/**
 * Credentials that are fetched when they are needed. A login may open a browser, so all of a process's
 * connections with the same settings share one.
 */
export function renewing(settings: unknown, logIn: () => Promise<Credential>): Credentials {
  const key = JSON.stringify(settings);
  const credentials = shared.get(key) ?? new Renewing(logIn);
  shared.set(key, credentials);
  return credentials;
}
