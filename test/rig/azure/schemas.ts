// Azure's own schemas, made strict: a key that they do not list is an error.
import path from "node:path";
import Ajv from "ajv-draft-04";
import { readSchema } from "../../material";

const TEMPLATES = "azure-resource-manager-schemas";
const ARO =
  "aro-rp/redhatopenshift/resource-manager/Microsoft.RedHatOpenShift/openshiftclusters/stable/2023-11-22/redhatopenshift.json";

/** Drops read-only keys and template expressions, which no request may hold, and closes each object. */
function closed(schema: any): any {
  if (schema.oneOf?.[1]?.$ref?.endsWith("/expression") && schema.oneOf.length === 2) {
    return closed(schema.oneOf[0]);
  }
  const result = { ...schema };
  if (schema.items) result.items = closed(schema.items);
  if (typeof schema.additionalProperties === "object") {
    result.additionalProperties = closed(schema.additionalProperties);
  }
  if (schema.properties) {
    const writable = Object.entries<any>(schema.properties).filter(([, one]) => !one.readOnly);
    result.properties = Object.fromEntries(writable.map(([key, one]) => [key, closed(one)]));
    result.additionalProperties ??= false;
  }
  return result;
}

export class BodySchema {
  private compiled?: { check: any; prune: any };

  constructor(
    private readonly file: string,
    private readonly bodyIn: (document: any) => any,
  ) {}

  /** What is wrong with a request's body and the resource's name, if anything. */
  problem(name: string, body: object): string | undefined {
    const { check } = this.load();
    if (check({ ...body, name })) return undefined;
    const describe = (error: any) =>
      `${error.instancePath} ${error.message} ${JSON.stringify(error.params)}`;
    return check.errors.map(describe).join("; ");
  }

  /** The part of a response that could be sent back. */
  writable(response: object): any {
    const body: any = structuredClone(response);
    delete body.name;
    this.load().prune(body);
    return body;
  }

  private load() {
    if (this.compiled) return this.compiled;
    const document = JSON.parse(readSchema(this.file));
    const definitions = Object.entries(document.definitions).map(([key, one]) => [
      key,
      closed(one),
    ]);
    const schema = {
      ...closed(this.bodyIn(document)),
      definitions: Object.fromEntries(definitions),
    };
    const options = {
      strict: false,
      allErrors: true,
      validateSchema: false,
      validateFormats: false,
      unicodeRegExp: false,
      code: { optimize: false },
    };
    let prune: any;
    return (this.compiled = {
      check: new Ajv(options).compile(schema),
      prune: (body: object) =>
        (prune ??= new Ajv({ ...options, removeAdditional: true }).compile(schema))(body),
    });
  }
}

/** A template's resource is a request's body, plus the type and API version that a request has in its URL. */
export function templateSchema(file: string, resource: string): BodySchema {
  return new BodySchema(path.join(TEMPLATES, file), (document) => {
    const found =
      document.resourceDefinitions[resource] ?? document.subscription_resourceDefinitions[resource];
    const properties = { ...found.properties };
    for (const key of ["apiVersion", "type", "resources"]) delete properties[key];
    // A template demands `properties` even of a resource that has none.
    const required = found.required.filter(
      (key: string) => key in properties && key !== "properties",
    );
    return { type: "object", properties, required };
  });
}

export const aroSchema = new BodySchema(ARO, ({ definitions }) => ({
  type: "object",
  required: ["location", "properties"],
  properties: {
    name: { type: "string" },
    location: { type: "string" },
    tags: { type: "object", additionalProperties: { type: "string" } },
    ...definitions.OpenShiftCluster.properties,
  },
}));
