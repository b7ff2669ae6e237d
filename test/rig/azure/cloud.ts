// Azure Resource Manager in memory. Each service's rules are in a file of their own.
import { setTimeout as sleep } from "node:timers/promises";
import type { BodySchema } from "./schemas";

export const SUBSCRIPTION = "11111111-1111-4111-8111-111111111111";
export const TENANT = "22222222-2222-4222-8222-222222222222";
export const GROUPS = `/subscriptions/${SUBSCRIPTION}/resourceGroups`;

/** Long enough for two operations that nothing orders to meet. */
const OPERATION_MS = 120;

class ArmError extends Error {
  constructor(status: number, code: string, message: string) {
    super(`Status=${status} Code="${code}" Message="${message}"`);
  }
}

export function demand(holds: unknown, code: string, message: string): asserts holds {
  if (!holds) throw new ArmError(400, code, message);
}

export interface Service {
  /** The resource's id, with the provider's argument names in braces. */
  path: string;
  schema: BodySchema;
  /** Resources with one lock take one operation at a time. */
  lock?: (id: string) => string;
  /** Refuses a request, or gives what Azure stores for it. */
  put(cloud: Cloud, id: string, body: any, old?: any): any;
  /** What a GET answers. Default: what is stored. */
  view?(cloud: Cloud, stored: any): any;
  remove?(cloud: Cloud, stored: any): void;
}

export const nameOf = (id: string) => id.split("/").at(-1)!;
export const parentOf = (id: string) => id.split("/").slice(0, -2).join("/");
export const groupOf = (id: string) => id.split("/").slice(0, 5).join("/");

export function checkTags(tags: Record<string, string> = {}): void {
  const names = Object.keys(tags);
  demand(names.length <= 50, "InvalidTag", "A resource has at most 50 tags.");
  demand(
    new Set(names.map((name) => name.toLowerCase())).size === names.length,
    "DuplicateTag",
    "Names ignore case.",
  );
  for (const name of names) {
    demand(
      /^[^<>%&\\?/]{1,512}$/.test(name) && tags[name].length <= 256,
      "InvalidTagNameCharacters",
      name,
    );
  }
}

export class Cloud {
  private readonly stored = new Map<string, { service?: Service; resource: any }>();
  private readonly busy = new Set<string>();
  /** Every write that succeeded, in order, such as `PUT agentPools/gpu`. */
  readonly writes: string[] = [];
  /** Object ids of the tenant's service principals, by their application ids. */
  readonly principals = new Map<string, string>();
  /** Called after each write. */
  changed: () => Promise<void> = async () => {};

  /** The stored resource itself. A test changes it to play a change made outside Pulumi. */
  find(id: string): any {
    return this.stored.get(id.toLowerCase())?.resource;
  }

  /** The stored resources of a type, such as `agentPools`; or all of them. */
  all(type?: string, under = ""): any[] {
    return [...this.stored.values()]
      .map(({ resource }) => resource)
      .filter(
        ({ id }) =>
          (!type || id.split("/").at(-2) === type) &&
          id.toLowerCase().startsWith(under.toLowerCase()),
      );
  }

  /** Stores what a service makes by itself. */
  add(id: string, body: object, service?: Service): any {
    const resource = { ...body, id, name: nameOf(id) };
    this.stored.set(id.toLowerCase(), { service, resource });
    return resource;
  }

  /** Removes a resource with all that is under it. */
  drop(id: string): void {
    for (const resource of [this.find(id), ...this.all(undefined, `${id}/`)]) {
      this.stored.delete(resource?.id.toLowerCase());
    }
  }

  get(id: string): any {
    const found = this.stored.get(id.toLowerCase());
    if (found)
      return structuredClone(found.service?.view?.(this, found.resource) ?? found.resource);
    const code = this.find(groupOf(id)) ? "ResourceNotFound" : "ResourceGroupNotFound";
    throw new ArmError(404, code, `${id} could not be found.`);
  }

  async put(service: Service, id: string, body: any): Promise<any> {
    const problem = service.schema.problem(nameOf(id), body);
    demand(!problem, "InvalidRequestContent", problem ?? "");
    checkTags(body.tags);
    const parent = parentOf(id).replace(/\/providers\/[^/]+$/, "");
    if (id !== groupOf(id)) this.get(parent);
    await this.operate("PUT", service, id, () => {
      const resource = service.put(this, id, structuredClone(body), this.find(id));
      resource.properties = { ...resource.properties, provisioningState: "Succeeded" };
      this.add(id, resource, service);
    });
    return this.get(id);
  }

  async delete(service: Service, id: string): Promise<void> {
    await this.operate("DELETE", service, id, () => {
      if (this.find(id)) service.remove?.(this, this.find(id));
      this.drop(id);
    });
  }

  private async operate(
    verb: string,
    service: Service,
    id: string,
    change: () => void,
  ): Promise<void> {
    const lock = (service.lock?.(id) ?? id).toLowerCase();
    if (this.busy.has(lock))
      throw new ArmError(
        409,
        "OperationNotAllowed",
        `Another operation is in progress on ${lock}.`,
      );
    this.busy.add(lock);
    try {
      await sleep(OPERATION_MS);
      change();
      this.writes.push(`${verb} ${id.split("/").slice(-2).join("/")}`);
      await this.changed();
    } finally {
      this.busy.delete(lock);
    }
  }
}
