import type { KubeObject, Manifest } from "../model/kube-object";
import { Connection } from "./connection";
import { hasStatus, KubeError } from "./errors";

const PAGE_SIZE = 500;

export interface Kind {
  apiVersion: string;
  kind: string;
}

export interface ObjectRef extends Kind {
  name: string;
  namespace?: string;
}

export interface ListQuery extends Kind {
  /** All namespaces when left out. */
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
}

export interface ApiResource {
  name: string;
  kind: string;
  namespaced: boolean;
}

export interface Page<T> {
  items: T[];
  metadata: { continue?: string; resourceVersion?: string };
}

export function refOf({ apiVersion, kind, metadata }: KubeObject): ObjectRef {
  return { apiVersion, kind, name: metadata.name, namespace: metadata.namespace };
}

function groupPath(apiVersion: string): string {
  return apiVersion.includes("/") ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
}

/** Only "not found" means absent. Every other failure is passed on. */
export function absent(error: unknown): undefined {
  if (hasStatus(error, 404)) return undefined;
  throw error;
}

/** Reads and writes objects of any kind on one cluster. */
export class KubeClient {
  readonly connection: Connection;
  private readonly discovered = new Map<string, ApiResource[]>();
  private readonly lastDiscovery = new Map<string, Promise<void>>();

  /** Takes the text of a kubeconfig. */
  constructor(kubeconfig: string) {
    this.connection = new Connection(kubeconfig);
  }

  /** How the cluster serves a kind; undefined when it does not. */
  async resourceFor({ apiVersion, kind }: Kind): Promise<ApiResource | undefined> {
    const find = (): ApiResource | undefined =>
      this.discovered.get(apiVersion)?.find((r) => r.kind === kind && !r.name.includes("/"));
    // An earlier caller's answer will do if it has the kind. Otherwise it may be older than the kind.
    const earlier = this.lastDiscovery.get(apiVersion);
    if (earlier && !find()) await Promise.allSettled([earlier]);
    if (!find()) {
      const discovery = this.discover(apiVersion);
      this.lastDiscovery.set(apiVersion, discovery);
      await discovery;
    }
    return find();
  }

  private async discover(apiVersion: string): Promise<void> {
    const list = await this.connection
      .json<{ resources: ApiResource[] }>("GET", groupPath(apiVersion))
      .catch(absent);
    this.discovered.set(apiVersion, list?.resources ?? []);
  }

  /** The URL path of an object, or of its collection when there is no name. */
  async pathOf(ref: Kind & { name?: string; namespace?: string }): Promise<string> {
    const resource = await this.resourceFor(ref);
    if (!resource) throw new KubeError(404, `The cluster has no ${ref.kind} in ${ref.apiVersion}.`);
    const scope = resource.namespaced && ref.namespace ? ["namespaces", ref.namespace] : [];
    const segments = [...scope, resource.name, ...(ref.name === undefined ? [] : [ref.name])];
    return [groupPath(ref.apiVersion), ...segments.map(encodeURIComponent)].join("/");
  }

  /** Undefined only when the server says that the object, or its kind, does not exist. */
  async get<T extends KubeObject = KubeObject>(ref: ObjectRef): Promise<T | undefined> {
    return this.pathOf(ref)
      .then((path) => this.connection.json<T>("GET", path))
      .catch(absent);
  }

  /** A page at a time, for lists too large to hold. A kind that is not served has no pages. */
  async *pages<T extends KubeObject = KubeObject>(query: ListQuery): AsyncGenerator<Page<T>> {
    const { apiVersion, kind, labelSelector, fieldSelector } = query;
    const path = await this.pathOf(query).catch(absent);
    if (path === undefined) return;
    let next: string | undefined;
    do {
      const page = await this.connection.json<Page<T>>("GET", path, {
        query: { labelSelector, fieldSelector, limit: String(PAGE_SIZE), continue: next },
      });
      // Items of built-in kinds come without their type.
      for (const item of page.items) Object.assign(item, { apiVersion, kind });
      yield page;
      next = page.metadata.continue;
    } while (next);
  }

  async list<T extends KubeObject = KubeObject>(query: ListQuery): Promise<T[]> {
    const all: T[] = [];
    for await (const { items } of this.pages<T>(query)) all.push(...items);
    return all;
  }

  async create<T extends KubeObject = KubeObject>(
    object: KubeObject | Manifest,
    { dryRun = false } = {},
  ): Promise<T> {
    const path = await this.pathOf({ ...refOf(object), name: undefined });
    return this.connection.json<T>("POST", path, {
      body: object,
      query: { dryRun: dryRun ? "All" : undefined },
    });
  }

  /** Server-side apply, taking over fields that another manager holds. */
  async apply<T extends KubeObject = KubeObject>(object: KubeObject | Manifest): Promise<T> {
    return this.connection.json<T>("PATCH", await this.pathOf(refOf(object)), {
      body: object,
      headers: { "content-type": "application/apply-patch+yaml" },
      query: { fieldManager: "scalebed", force: "true" },
    });
  }

  /** A JSON merge patch of the object, or of a subresource such as `status`. */
  async patch<T extends KubeObject = KubeObject>(
    ref: ObjectRef,
    patch: object,
    subresource?: string,
  ): Promise<T> {
    const path = (await this.pathOf(ref)) + (subresource ? `/${subresource}` : "");
    return this.connection.json<T>("PATCH", path, {
      body: patch,
      headers: { "content-type": "application/merge-patch+json" },
      query: { fieldManager: "scalebed" },
    });
  }

  /**
   * Starts the deletion, and says whether there was anything to delete.
   *
   * @param uid Deletes only that incarnation, not a newer object of the same name.
   * @param orphan Leaves the objects that it owns.
   */
  async delete(ref: ObjectRef, uid?: string, { orphan = false } = {}): Promise<boolean> {
    const propagationPolicy = orphan ? "Orphan" : "Background";
    const body = { propagationPolicy, ...(uid && { preconditions: { uid } }) };
    const answer = await this.pathOf(ref)
      .then((path) => this.connection.text("DELETE", path, { body }))
      .catch(absent);
    return answer !== undefined;
  }
}
