// The two lists that Pulumi's Azure SDK has no function for.
import { z } from "zod";
import { download, isLoopback } from "../../../../lib/host/download";
import { InputError, ScalebedError } from "../../../../lib/model/errors";
import type { Usage } from "../model/quota";

const ENDPOINTS: Readonly<Record<string, string>> = {
  public: "https://management.azure.com",
  usgovernment: "https://management.usgovcloudapi.net",
  china: "https://management.chinacloudapi.cn",
};

/**
 * Where Azure Resource Manager answers.
 *
 * @param cloud The provider's `environment` setting.
 * @param override For a cloud that is not in our table.
 */
export function resourceManagerUrl(
  cloud = "public",
  override = process.env.SCALEBED_AZURE_ENDPOINT,
): URL {
  const known = ENDPOINTS[cloud.toLowerCase().replace(/^azure|cloud$/g, "") || "public"];
  const url = URL.parse((override === "" ? undefined : override) ?? known ?? "");
  if (url && (url.protocol === "https:" || (url.protocol === "http:" && isLoopback(url))))
    return url;
  const found = override
    ? "SCALEBED_AZURE_ENDPOINT is not an https URL"
    : `Scalebed does not know the Azure cloud "${cloud}"`;
  throw new InputError(
    `${found}. Set SCALEBED_AZURE_ENDPOINT to its Resource Manager, as in https://management.azure.com.`,
  );
}

const usage = z.object({
  name: z.object({ value: z.string(), localizedValue: z.string().optional() }),
  currentValue: z.number(),
  limit: z.number(),
});

const openShiftVersion = z.object({ properties: z.object({ version: z.string() }) });

/** Reads from one subscription. */
export class ResourceManager {
  constructor(
    private readonly endpoint: URL,
    private readonly subscriptionId: string,
    private readonly token: () => Promise<string>,
  ) {}

  computeUsages(location: string): Promise<Usage[]> {
    return this.list(
      `Microsoft.Compute/locations/${location}/usages?api-version=2024-07-01`,
      usage,
    );
  }

  /** The OpenShift versions that ARO installs in a region. */
  async openShiftVersions(location: string): Promise<string[]> {
    const path = `Microsoft.RedHatOpenShift/locations/${location}/openshiftversions?api-version=2023-11-22`;
    return (await this.list(path, openShiftVersion)).map(({ properties }) => properties.version);
  }

  private async list<Item>(path: string, item: z.ZodType<Item>): Promise<Item[]> {
    const page = z.object({ value: z.array(item), nextLink: z.string().nullish() });
    const authorization = `Bearer ${await this.token()}`;
    const items: Item[] = [];
    let next: string | null | undefined = `/subscriptions/${this.subscriptionId}/providers/${path}`;
    while (next) {
      // The token goes to our endpoint alone, whatever host a link names.
      const { pathname, search } = new URL(next, this.endpoint);
      const url = Object.assign(new URL(this.endpoint), { pathname, search });
      const answer = page.safeParse(JSON.parse(String(await download(url, { authorization }))));
      if (!answer.success)
        throw new ScalebedError(`${pathname} did not answer with the expected list.`);
      items.push(...answer.data.value);
      next = answer.data.nextLink;
    }
    return items;
  }
}
